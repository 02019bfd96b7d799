"""What goes wrong in vendors' files, tried on every vendor's format."""

import gc
import gzip
import json
import warnings

import numpy as np
import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import read_provider
from tests.tracking.vendor_formats import WRITERS, Play, everyone, save, write

every_format = pytest.mark.parametrize("format", WRITERS)
FRAME_LINES = ["epts", "metrica", "pff", "secondspectrum", "skillcorner", "statsperform", "tracab"]


def assert_right(match, **play):
    frames = list(Play(**play).frames())
    assert [(player.team, player.number) for player in match.players] == everyone()
    assert match.period.tolist() == [frame.period for frame in frames]
    expected = [[frame.ball, *(frame.at(*who) for who in everyone())] for frame in frames]
    np.testing.assert_allclose(match.objects(), expected, atol=1e-3)
    assert match.frame_rate == pytest.approx(25)
    assert match.home_direction == {f.period: 1 if f.period == 1 else -1 for f in frames}


def edit(path, change):
    """Change each JSON line of a file in place."""
    values = [json.loads(line) for line in path.read_text().splitlines()]
    for value in values:
        change(value)
    save(path, values)


@every_format
@pytest.mark.parametrize("periods", [(1, 2), (2,)])
def test_a_match_or_a_lone_second_half(format, periods, tmp_path):
    match = read_provider(write(format, tmp_path, periods=periods)[::-1], format)
    assert_right(match, periods=periods)
    frames = list(Play(periods).frames())
    assert match.between(2).time[0] == pytest.approx(0, abs=0.041)
    if format != "hawkeye":
        assert match.frame.tolist() == [frame.number for frame in frames]
    if format not in ("epts", "metrica", "statsperform"):
        assert match.possession.tolist() == [1 - frame.home_ball for frame in frames]
    officials = format in ("signality", "sportec", "statsperform", "tracab")
    assert match.dropped == ({"rows of officials": len(frames)} if officials else {})


@every_format
def test_reading_leaves_the_host_alone(format, tmp_path, monkeypatch):
    files = write(format, tmp_path, periods=(2,))
    read_provider(files, format)  # Importing a library may add filters of its own.
    with warnings.catch_warnings(), monkeypatch.context() as patched:
        warnings.simplefilter("error")
        for module, name in ((gc, "disable"), (warnings, "simplefilter")):
            patched.delattr(module, name)
        assert_right(read_provider(files, format), periods=(2,))


@every_format
def test_files_saved_again_or_compressed(format, tmp_path):
    for path in write(format, tmp_path):
        text = "\ufeff\r\n" + path.read_text().replace("\n", "\r\n\r\n")
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(text.encode()))
        path.unlink()
    assert_right(read_provider(tmp_path, format))


@every_format
def test_files_of_two_matches_are_refused(format, tmp_path):
    ours, theirs = write(format, tmp_path / "a"), write(format, tmp_path / "b", game=1)
    with pytest.raises(JaxfootError, match="do not belong to one match"):
        read_provider([theirs[0], *ours[1:]], format)


@every_format
def test_a_pointer_an_empty_file_and_a_cut_one_are_named(format, tmp_path):
    frames, *others = write(format, tmp_path)
    text = frames.read_text()
    for content, cause in (
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS"),
        ("", "is empty"),
        (text[:-60], f"could not parse .*{frames.name}"),
    ):
        frames.write_text(content)
        with pytest.raises(JaxfootError, match=cause):
            read_provider([frames, *others], format)


@pytest.mark.parametrize("format", FRAME_LINES)
def test_a_repeated_frame_is_counted(format, tmp_path):
    files = write(format, tmp_path)
    lines = files[0].read_text().splitlines()
    save(files[0], [*lines, lines[5]])
    match = read_provider(files, format)
    assert_right(match)
    assert match.dropped["repeated rows"] == (1 if format == "metrica" else 23)


@pytest.mark.parametrize(
    ("format", "home", "away"),
    [
        ("pff", '"home_ball": true', '"home_ball": false'),
        ("secondspectrum", '"lastTouch": "home"', '"lastTouch": "away"'),
        ("skillcorner", "home team", "away team"),
        ("tracab", ",H,", ",A,"),
    ],
)
def test_the_last_copy_of_a_frame_gives_its_possession(format, home, away, tmp_path):
    files = write(format, tmp_path, periods=(1,))
    lines = files[0].read_text().splitlines()
    save(files[0], [copy for line in lines for copy in (line.replace(home, away), line)])
    assert read_provider(files, format).possession.tolist() == [0] * 10


@pytest.mark.parametrize("format", ["pff", "skillcorner"])
def test_estimates_are_marked(format, tmp_path):
    match = read_provider(write(format, tmp_path, periods=(1,)), format)
    expected = np.zeros((10, 23), bool)
    expected[3, 0] = expected[:, 1] = expected[:, 12] = True
    assert np.array_equal(match.filled, expected)


def test_pffs_smoothed_positions_are_only_ever_estimates(tmp_path):
    files = write("pff", tmp_path)
    edit(files[0], lambda frame: frame["balls"].clear())
    match = read_provider(files, "pff")
    assert np.isnan(match.ball).all()
    assert match.dropped == {"smoothed positions with no raw one": 20}
    edit(files[0], lambda frame: frame.pop("balls"))
    match = read_provider(files, "pff")
    assert match.ball[0].tolist() == [5, -7]
    assert match.filled[:, 0].all()


@pytest.mark.parametrize("placeholder", [None, "", "0"])
def test_second_spectrums_players_without_an_identifier_stay_apart(placeholder, tmp_path):
    frames, metadata = write("secondspectrum", tmp_path)
    for path, keys in ((frames, ["playerId"]), (metadata, ["optaId", "ssiId"])):
        blank = dict.fromkeys(keys, placeholder)
        edit(path, lambda value, blank=blank: [p.update(blank) for p in value["homePlayers"][7:]])
    assert_right(read_provider([frames, metadata], "secondspectrum"))


@pytest.mark.parametrize(
    ("format", "forget"),
    [
        ("pff", lambda roster: roster.pop()),
        ("secondspectrum", lambda match: match["awayPlayers"].pop()),
        ("signality", lambda match: match["team_away_players"].pop()),
    ],
)
def test_a_player_whom_the_line_up_forgets_is_kept(format, forget, tmp_path):
    files = write(format, tmp_path)
    edit(files[-2 if format == "signality" else -1], forget)
    match = read_provider(files, format)
    assert (~np.isnan(match.positions[..., 0])).sum() == 20 * 22


def test_a_player_of_no_known_team_is_counted(tmp_path):
    files = write("skillcorner", tmp_path)
    edit(files[-1], lambda match: match["players"].pop())
    assert read_provider(files, "skillcorner").dropped == {"rows with no team": 20}


def test_nan_in_json_is_a_missing_position(tmp_path):
    files = write("skillcorner", tmp_path)
    edit(files[0], lambda frame: frame["player_data"][0].update(x=np.nan))
    assert len(read_provider(files, "skillcorner").players) == 21


def test_a_player_given_twice_in_a_frame_is_counted(tmp_path):
    files = write("skillcorner", tmp_path)
    edit(files[0], lambda f: f["player_data"].insert(0, f["player_data"][0] | {"x": 0}))
    match = read_provider(files, "skillcorner")
    assert_right(match)
    assert match.dropped == {"rows given twice in one frame": 20}


def test_unknown_shirts_are_anonymous_tracks(tmp_path):
    files = write("tracab", tmp_path, periods=(1,))
    text = files[0].read_text()
    files[0].write_text(text.replace(";1,5,5,", ";1,5,-1,").replace(";1,6,6,", ";1,6,-1,"))
    match = read_provider(files, "tracab")
    assert sum(player.anonymous for player in match.players) == 2
    assert not np.isnan(match.positions).any()


@pytest.mark.parametrize(
    ("format", "dropped"),
    [
        ("epts", {"frames that the metadata does not describe": 3}),
        ("metrica", {"frames that only one team's file has": 6}),
        ("tracab", {"rows of officials": 26, "rows with no time or period": 6 * 23}),
    ],
)
def test_frames_past_what_the_other_file_covers_are_counted(format, dropped, tmp_path):
    longer, files = write(format, tmp_path / "a", length=13), write(format, tmp_path / "b")
    match = read_provider([longer[0], *files[1:]], format)
    assert len(match.between(2).time) == 10
    assert match.dropped.items() >= dropped.items()


def test_sportec_keeps_frames_without_a_ball(tmp_path):
    files = write("sportec", tmp_path)
    lines = files[0].read_text().splitlines()
    save(files[0], [line for line in lines if not ('N="10004"' in line and "Ball" in line)])
    match = read_provider(files, "sportec")
    assert np.flatnonzero(np.isnan(match.ball[:, 0])).tolist() == [4]
    assert len(match.time) == 20


def test_hawkeyes_added_time_follows_the_first_half(tmp_path):
    match = read_provider(write("hawkeye", tmp_path), "hawkeye")
    assert (match.between(1).time[0], match.between(2).time[0]) == (2700, 0)


def test_one_teams_file_twice_is_refused(tmp_path):
    home, _ = write("metrica", tmp_path)
    (tmp_path / "away.csv").write_text(home.read_text())
    (tmp_path / "renamed.csv").write_text(home.read_text().replace("Home", "Away"))
    for other in (home, tmp_path / "away.csv", tmp_path / "renamed.csv"):
        with pytest.raises(JaxfootError, match=r"given twice|of one team"):
            read_provider([home, other], "metrica")


def test_metricas_teams_are_known_under_a_title(tmp_path):
    files = write("metrica", tmp_path)
    for path in files:
        path.write_text(f"sep=;\nCup final\n{path.read_text().replace(',', ';')}")
    assert_right(read_provider(files[::-1], "metrica"))
