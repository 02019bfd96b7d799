"""Every tracking provider that kloppy reads, on the files that kloppy ships."""

import json
from itertools import islice

import numpy as np
import pytest
from kloppy import metrica, pff, secondspectrum, skillcorner, sportec, tracab

from jaxfoot import JaxfootError
from jaxfoot.tracking import read, read_provider, sample_match

# The files; then a home player and his first position, converted by hand from the raw file.
CASES = {
    "tracab dat": ("tracab_raw.dat tracab_meta.xml", "8172", (8.66, -1.08)),
    "tracab json": ("tracab_meta.json tracab_raw.json", "8172", (8.66, -1.08)),
    "metrica csv": (
        "metrica_away.csv metrica_home.csv",
        "home_1",
        ((0.32648 - 0.5) * 105, (0.5 - 0.65322) * 68),
    ),
    "metrica epts": (
        "epts_metrica_tracking.txt epts_metrica_metadata.xml",
        "Track_1",
        ((0.30602 - 0.5) * 105, (0.5 - 0.97029) * 68),
    ),
    "pff": (
        "pff_10517.jsonl pff_metadata_10517.json pff_rosters_10517.json",
        "11",
        (-20.727, 2.104),
    ),
    "secondspectrum": (
        "second_spectrum_fake_metadata.json second_spectrum_fake_data.jsonl "
        "second_spectrum_fake_metadata.xml",
        "20grw",
        (47.0839, -23.9397),
    ),
    "signality": (
        "signality_p2_raw_data_subset.json signality_meta_data.json "
        "signality_p1_raw_data_subset.json signality_venue_information.json",
        "home_3",
        (-19.95, -6.94),
    ),
    "skillcorner": ("skillcorner_v3_raw_data.jsonl skillcorner_meta_data.json", "25", (8.04, 0.81)),
    "statsperform": (
        "statsperform_tracking_ma25.txt statsperform_tracking_ma1.xml",
        "28x7i681wkjueanvkevew3bh1",
        (60.148 - 52.5, 34 - 43.669),
    ),
    "sportec": (
        "sportec_positional_w_referee.xml sportec_meta.xml",
        "DFL-OBJ-002FVJ",
        (-4.83, -19.09),
    ),
}


@pytest.fixture
def files(vendor_files):
    return lambda case: [vendor_files / name for name in CASES[case][0].split()]


@pytest.mark.parametrize("case", CASES)
def test_import_gives_true_metres(case, files, cli, tmp_path):
    output = tmp_path / "m.parquet"
    assert cli("import", *files(case), "--provider", case.split()[0], "-o", output)[0] == 0
    match, (_, player, position) = read(output), CASES[case]
    track = match.positions[:, [p.id for p in match.players].index(player)]
    np.testing.assert_allclose(track[~np.isnan(track[:, 0])][0], position, atol=1e-3)


@pytest.mark.parametrize("case", ["pff", "skillcorner", "sportec", "statsperform"])
def test_left_sided_players_are_on_the_left(case, files):
    match = read_provider(files(case), case)
    table = match.to_frame().query("team != 'ball'")
    leftwards = (
        table.y * table.period.map(match.home_direction) * np.where(table.team == "home", 1, -1)
    )
    means = leftwards.groupby(table.position.str[0]).mean()
    assert means["L"] > 2 > -2 > means["R"]


def test_hawkeye_from_a_folder(vendor_files, tmp_path):
    first = {}
    for kind in ("ball", "centroids"):
        name = f"hawkeye_1_1.football.samples.{kind}"
        feed = json.loads((vendor_files / name).read_text())
        feed["samples"] = {
            key: list(islice(samples, 40)) for key, samples in feed["samples"].items()
        }
        first |= feed["samples"]
        (tmp_path / name).write_text(json.dumps(feed))
    match = read_provider([tmp_path], "Hawk-Eye")
    assert "pitch" in match.inferred
    np.testing.assert_allclose(match.ball[0], first["ball"][0]["pos"][:2], atol=1e-5)
    player = next(one for one in first["people"] if one["role"]["name"] == "Goalkeeper")
    expected = player["centroid"][0]["pos"][:2]
    assert np.nanmin(np.abs(match.positions[0] - [expected]).sum(axis=1)) < 1e-5


def test_extra_time_has_its_own_directions(files):
    match = read_provider(files("pff"), "pff")
    for number, way in match.home_direction.items():
        period = match.between(number)
        x = period.positions[..., 0] * way
        home, away = (x[period.goalkeeper & [match.team == team]].mean() for team in (0, 1))
        assert home < away - 20
    assert len(match.home_direction) == 4
    assert any("vendor's estimates" in note for note in match.notes)


@pytest.mark.parametrize("system", [None, "opta", "statsbomb"])
def test_datasets_in_other_coordinates(system, files, assert_same):
    for case, load, order in (
        ("tracab dat", tracab.load, (1, 0)),
        ("metrica csv", metrica.load_tracking_csv, (1, 0)),
    ):
        dataset = load(*(files(case)[index] for index in order))
        if system:
            dataset = dataset.transform(to_coordinate_system=system)
        assert_same(read(dataset), read_provider(files(case), case.split()[0]), metres=0.01)


@pytest.mark.parametrize("system", [None, "pff", "opta"])
def test_a_pff_dataset_is_all_estimates(system, files):
    raw, meta, roster = files("pff")
    match = read(pff.load_tracking(meta, roster, raw, coordinates=system))
    assert np.array_equal(match.filled, ~np.isnan(match.objects()[..., 0]))
    track = match.positions[:, [player.id for player in match.players].index("11")]
    np.testing.assert_allclose(track[0], (-18.172, 3.632), atol=0.01)
    assert np.nanmax(np.abs(match.between(3).positions)) < 55


def test_a_skillcorner_dataset_has_lost_its_flags(files):
    match = read(skillcorner.load(*files("skillcorner")[::-1]))
    assert match.filled[:, 1:].sum() == 132
    assert any("read_provider" in note for note in match.notes)


def test_the_files_own_flags_tell_estimates(files):
    assert read_provider(files("skillcorner"), "skillcorner").filled[:, 1:].sum() == 78
    match = read_provider(files("pff"), "pff")
    frames = [json.loads(line) for line in files("pff")[0].read_text().splitlines()]
    frames = [frame for frame in frames if frame["frameNum"] in match.frame]
    for keys, marked in (
        (["balls"], match.filled[:, 0]),
        (["homePlayers", "awayPlayers"], match.filled[:, 1:]),
    ):
        flags = [one["visibility"] for frame in frames for key in keys for one in frame[key]]
        assert marked.sum() == flags.count("ESTIMATED")
    np.testing.assert_allclose(match.ball[0], (9.41, 4.92))


def test_pffs_raw_positions_do_not_stutter(files):
    match = read_provider(files("pff"), "pff")
    assert np.median(np.diff(match.frame)) == 2
    assert len(match.time) + sum(match.dropped.values()) == 200
    assert (np.diff(match.between(1, 0, 0.8).ball[:, 0]) != 0).all()


def test_a_stale_frame_rate_is_ignored(files):
    dataset = sportec.load_tracking(*files("sportec")[::-1], sample_rate=1 / 5)
    assert read(dataset).frame_rate == pytest.approx(5)


def test_second_spectrums_missing_ball(files, tmp_path):
    _, raw, meta = files("secondspectrum")
    frames = [json.loads(line) for line in raw.read_text().splitlines()[:3]]
    frames[0]["ball"]["xyz"], frames[1]["ball"]["xyz"] = [0, 0, -10], None
    (tmp_path / "raw.jsonl").write_text("\n".join(map(json.dumps, frames)))
    match = read(secondspectrum.load(meta, tmp_path / "raw.jsonl"))
    assert np.isnan(match.ball[:, 0]).tolist() == [True, True, False]


def test_kloppys_wide_export(files, tmp_path):
    dataset = sportec.load_tracking(*files("sportec")[::-1], coordinates="sportec")
    expected, home = read(dataset), dataset.metadata.teams[0]
    dataset.to_df().to_csv(tmp_path / "m.csv")
    with pytest.raises(JaxfootError, match="home_players="):
        read(tmp_path / "m.csv")
    players = ",".join(player.id for player in expected.players if player.team == 0)
    match = read(tmp_path / "m.csv", home_players=players, home=home.team_id)
    for name in ("time", "positions", "ball", "possession", "in_play", "team"):
        np.testing.assert_allclose(getattr(match, name), getattr(expected, name), atol=1e-6)


def test_datasets_that_cannot_be_read(files, vendor_files):
    with pytest.raises(JaxfootError, match="turns the pitch"):
        read(tracab.load(*files("tracab dat")[::-1]).transform(to_orientation="BALL_OWNING_TEAM"))
    events = sportec.load_event(vendor_files / "sportec_events.xml", files("sportec")[1])
    with pytest.raises(JaxfootError, match="no tracking data"):
        read(events)


def test_wrong_files_leave_no_output(files, cli, tmp_path):
    raw, meta = files("tracab dat")
    for arguments, cause in (
        ((raw, meta, "--provider", "acme"), "Choose from"),
        ((raw, "--provider", "tracab"), "A file is missing"),
        ((raw, meta, "--provider", "sportec"), "not sportec's"),
        ((raw, files("sportec")[1], "--provider", "tracab"), "could not parse"),
        ((raw, tmp_path / "lost.xml", "--provider", "tracab"), "No such file"),
        ((raw, meta, "--provider", "tracab", "--units", "cm"), "their own units"),
        ((raw, meta), "--provider"),
    ):
        status, _, message = cli("import", *arguments, "-o", tmp_path / "m.parquet")
        assert (status, list(tmp_path.iterdir())) == (2, [])
        assert cause in message


@pytest.mark.usefixtures("vendor_files")
def test_the_sample_match():
    match = sample_match()
    assert match.home_direction == {1: -1, 2: 1}
    keepers = [match.players[i].name for i in np.flatnonzero(match.goalkeeper.any(axis=0))]
    assert keepers == ["Manuel Neuer", "Roman Bürki"]
    assert (~np.isnan(match.positions[..., 0])).sum() == 462_898
    assert len(match.players) < 50
    assert match.filled is None
    assert match.dropped == {"rows of officials": 28_773, "rows with no time or period": 957}
    assert 0.95 < match.in_play.mean() < 1


RESAVED = {
    "blank lines": lambda text: text.replace("\n", "\n\n") + " \n",
    "carriage returns": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
}


@pytest.mark.parametrize("case", ["tracab dat", "metrica csv", "metrica epts", "statsperform"])
def test_frames_saved_again_by_an_editor_or_a_spreadsheet(case, files, assert_same, tmp_path):
    (frames, *others), provider = files(case), case.split()[0]
    clean = read_provider(files(case), provider)
    for change in list(RESAVED)[: None if case == "metrica csv" else -1]:
        (tmp_path / "frames").write_bytes(RESAVED[change](frames.read_text()).encode())
        assert_same(read_provider([tmp_path / "frames", *others], provider), clean)
