"""One made-up match, written in each vendor's format.

`python -m tests.tracking.vendor_formats FORMAT FOLDER FRAMES` writes it at any length.
"""

import json
import math
import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

SIDES = ("home", "away")
SHIRTS = range(1, 12)


@dataclass(frozen=True)
class Frame:
    period: int
    index: int
    number: int
    time: float
    home_ball: bool

    def at(self, team, shirt):
        """Home attacks right first. Shirt 1 keeps goal and shirt 2 plays on the right."""
        x = -48 if shirt == 1 else -5 - 2.5 * shirt
        y = 1 if shirt == 1 else 6 * shirt - 38
        way = (1 if team == 0 else -1) * (1 if self.period == 1 else -1)
        sway = math.sin(self.time + shirt)
        return round(way * (x + sway), 2), round(way * (y + sway), 2)

    @property
    def ball(self):
        return round(3 + math.sin(self.time), 2), -7.0


@dataclass(frozen=True)
class Play:
    """Another `game` has other players, shirts, identifiers and dates."""

    periods: tuple = (1, 2)
    length: int = 10
    game: int = 0
    rate: int = 25

    def start(self, period):
        return {1: 10_000, 2: 100_000}[period]

    def frames(self):
        for period in self.periods:
            for index in range(self.length):
                number = self.start(period) + index
                yield Frame(period, index, number, index / self.rate, period == 1)

    def shirt(self, shirt):
        return shirt + 20 * self.game

    def id(self, team, shirt):
        return 1000 * self.game + 100 * (team + 1) + shirt


def save(path, lines):
    with path.open("w") as file:
        file.writelines(
            f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines
        )
    return path


def everyone():
    return [(team, shirt) for team in (0, 1) for shirt in SHIRTS]


def skillcorner(play, folder):
    players = [
        {"id": play.id(t, s), "team_id": t + 1, "number": play.shirt(s)} for t, s in everyone()
    ]
    meta = {"home_team": {"id": 1}, "away_team": {"id": 2}, "players": players}

    def line(f):
        minutes, seconds = divmod(f.time + 2700 * (f.period - 1), 60)
        return {
            "frame": f.number,
            "period": f.period,
            "timestamp": f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:05.2f}",
            "possession": {"group": "home team" if f.home_ball else "away team"},
            "ball_data": {"x": f.ball[0], "y": f.ball[1], "z": 0, "is_detected": f.index != 3},
            "player_data": [
                dict(zip("xy", f.at(t, s), strict=True), player_id=play.id(t, s), is_detected=s > 1)
                for t, s in everyone()
            ],
        }

    return [save(folder / "t.jsonl", map(line, play.frames())), save(folder / "m.json", [meta])]


def pff(play, folder):
    meta = [{"id": str(play.game), "homeTeam": {"id": "1"}, "awayTeam": {"id": "2"}}]
    roster = [
        {"player": {"id": play.id(t, s)}, "team": {"id": t + 1}, "shirtNumber": str(play.shirt(s))}
        for t, s in everyone()
    ]

    def point(xy, seen, off, **more):
        return {
            "x": xy[0] + off,
            "y": xy[1],
            "visibility": "VISIBLE" if seen else "ESTIMATED",
        } | more

    def line(f):
        players = {
            f"{SIDES[t]}Players{kind}": [
                point(f.at(t, s), s > 1, off, jerseyNum=str(play.shirt(s))) for s in SHIRTS
            ]
            for t in (0, 1)
            for kind, off in (("", 0), ("Smoothed", 2))
        }
        return {
            "gameRefId": float(play.game),
            "frameNum": f.number,
            "period": f.period,
            "periodElapsedTime": f.time,
            "balls": [point(f.ball, f.index != 3, 0)],
            "ballsSmoothed": point(f.ball, True, 2),
            "game_event": {"game_event_type": "OTB", "home_ball": f.home_ball},
        } | players

    return [
        save(folder / "t.jsonl", map(line, play.frames())),
        save(folder / "m.json", [meta]),
        save(folder / "r.json", [roster]),
    ]


def secondspectrum(play, folder):
    """Four players of each team have no Opta identifier, and the metadata has no `fps`."""
    meta = {
        f"{SIDES[t]}Players": [
            {
                "number": play.shirt(s),
                "ssiId": f"s{play.id(t, s)}",
                "optaId": play.id(t, s) if s < 8 else None,
            }
            for s in SHIRTS
        ]
        for t in (0, 1)
    }

    def line(f):
        return {
            "period": f.period,
            "frameIdx": f.number,
            "gameClock": f.time,
            "live": True,
            "lastTouch": "home" if f.home_ball else "away",
            "ball": {"xyz": [*f.ball, 0]},
        } | {
            f"{SIDES[t]}Players": [
                {"playerId": f"s{play.id(t, s)}", "number": play.shirt(s), "xyz": [*f.at(t, s), 0]}
                for s in SHIRTS
            ]
            for t in (0, 1)
        }

    return [save(folder / "t.jsonl", map(line, play.frames())), save(folder / "m.json", [meta])]


def signality(play, folder):
    """The second half's file sorts first."""
    shirts = [{"jersey_number": play.shirt(s)} for s in SHIRTS]
    meta = {"team_home_players": shirts, "team_away_players": shirts}

    def record(f):
        return {
            "phase": f.period,
            "idx": f.number,
            "match_time": round(f.time * 1000) + 12,
            "utc_time": 1.7e12 + play.game * 6e8 + f.number * 40,
            "state": "running",
            "referees": [{"position": [0, 0]}],
            "ball": {"position": [*f.ball, 0], "team": "home_team" if f.home_ball else "away_team"},
        } | {
            f"{SIDES[t]}_team": [
                {"jersey_number": play.shirt(s), "position": f.at(t, s)} for s in SHIRTS
            ]
            for t in (0, 1)
        }

    names = {1: "first_half.json", 2: "2nd_half.json"}
    return [
        *(
            save(folder / names[period], [list(map(record, frames))])
            for period, frames in groupby(play.frames(), lambda f: f.period)
        ),
        save(folder / "m.json", [meta]),
        save(folder / "v.json", [{"pitch_size": [105, 68]}]),
    ]


def hawkeye(play, folder):
    """Both halves start in the match's 46th minute."""

    def id(value):
        return {"fifaId": str(value)}

    details = {
        "match": {"id": id(70 + play.game)},
        "teams": [{"id": id(t + 1), "home": t == 0} for t in (0, 1)],
        "players": [
            {"id": id(play.id(t, s)), "teamId": id(t + 1), "jerseyNumber": str(play.shirt(s))}
            for t, s in everyone()
        ],
    }
    paths = []
    for (period, minute), group in groupby(play.frames(), lambda f: (f.period, int(f.time // 60))):
        frames = list(group)
        ball = [
            {
                "time": f.time % 60,
                "pos": [*f.ball, 0],
                "play": "In",
                "possession": {"teamId": id(2 - f.home_ball)},
            }
            for f in frames
        ]
        people = [
            {
                "personId": id(play.id(t, s)),
                "role": {"name": "Outfielder"},
                "centroid": [{"time": f.time % 60, "pos": f.at(t, s)}],
            }
            for f in frames
            for t, s in everyone()
        ]
        head = {"details": details, "sequences": {"segment": period, "match-minute": 46 + minute}}
        for kind, samples in (("ball", {"ball": ball}), ("centroids", {"people": people})):
            path = folder / f"{period}_{46 + minute}.football.samples.{kind}"
            paths.append(save(path, [head | {"samples": samples}]))
    return [*paths, save(folder / "m.json", [{"MatchId": 70 + play.game}])]


def tracab(play, folder):
    offset = 500_000 * play.game
    periods = "".join(
        f'<period iId="{p}" iStartFrame="{play.start(p) + offset}" '
        f'iEndFrame="{play.start(p) + offset + play.length - 1}"/>'
        for p in (1, 2)
    )
    meta = (
        f'<TracabMetaData><match iFrameRateFps="{play.rate}" fPitchXSizeMeters="105" '
        f'fPitchYSizeMeters="68">{periods}</match></TracabMetaData>'
    )

    def cm(xy):
        return ",".join(str(round(100 * value)) for value in xy)

    def line(f):
        people = "".join(f"{1 - t},{s},{play.shirt(s)},{cm(f.at(t, s))},0;" for t, s in everyone())
        ball = f"{cm(f.ball)},0,0,{'H' if f.home_ball else 'A'},Alive"
        return f"{f.number + offset}:{people}3,30,0,0,0,0;:{ball};:"

    return [save(folder / "t.dat", map(line, play.frames())), save(folder / "m.xml", [meta])]


def statsperform(play, folder):
    def line_up(t):
        players = [
            {
                "playerId": str(play.id(t, s)),
                "shirtNumber": play.shirt(s),
                "position": "Midfielder",
                "positionSide": "Centre",
                "formationPlace": str(s),
            }
            | dict.fromkeys(
                ("matchName", "firstName", "lastName", "shortFirstName", "shortLastName"), "A"
            )
            for s in SHIRTS
        ]
        return {"contestantId": str(t), "formationUsed": "442", "player": players}

    teams = [{"id": str(t), "name": SIDES[t], "position": SIDES[t]} for t in (0, 1)]
    meta = {"matchInfo": {"contestant": teams}, "liveData": {"lineUp": [line_up(0), line_up(1)]}}

    def corner(xy):
        return f"{xy[0] + 52.5:.2f},{34 - xy[1]:.2f}"

    def line(f):
        people = "".join(f"{t},{play.id(t, s)},{s},{corner(f.at(t, s))};" for t, s in everyone())
        head = f"{f.number};{round(f.time * 1000)},{f.period},0"
        return f"{head}:{people}2,r,0,50,30;:{corner(f.ball)},0;"

    return [save(folder / "t.txt", map(line, play.frames())), save(folder / "m.json", [meta])]


def sportec(play, folder):
    teams = "".join(
        f'<Team TeamId="{t}" Role="{role}">'
        + "".join(
            f'<Player PersonId="{play.id(t, s)}" ShirtNumber="{play.shirt(s)}"/>' for s in SHIRTS
        )
        + "</Team>"
        for t, role in enumerate(("home", "guest"))
    )
    meta = f'<PutDataRequest><General MatchId="M{play.game}"/>{teams}</PutDataRequest>'

    def lines():
        yield "<PutDataRequest><Positions>"
        for period, group in groupby(play.frames(), lambda f: f.period):
            frames, section = list(group), ("firstHalf", "secondHalf")[period - 1]
            for t, s in [*everyone(), ("BALL", 0), ("referee", 0)]:
                who = f'TeamId="{t}" PersonId="{play.id(t, s) if s else t}"'
                yield f'<FrameSet GameSection="{section}" MatchId="M{play.game}" {who}>'
                for f in frames:
                    x, y = f.at(t, s) if s else f.ball
                    state = "" if s else f'BallPossession="{2 - f.home_ball}" BallStatus="1"'
                    yield f'<Frame N="{f.number}" X="{x}" Y="{y}" {state}/>'
                yield "</FrameSet>"
        yield "</Positions></PutDataRequest>"

    return [save(folder / "t.xml", lines()), save(folder / "m.xml", [meta])]


def fractions(xy):
    return f"{xy[0] / 105 + 0.5:.6f},{0.5 - xy[1] / 68:.6f}"


def metrica(play, folder):
    def lines(t):
        yield ",,," + f"{SIDES[t].title()},," * 11 + ","
        yield ",,," + "".join(f"{play.shirt(s)},," for s in SHIRTS) + ","
        yield "Period,Frame,Time [s]," + "".join(f"Player{s},," for s in SHIRTS) + "Ball,"
        for f in play.frames():
            points = [*(f.at(t, s) for s in SHIRTS), (f.ball[0] + play.game, f.ball[1])]
            yield f"{f.period},{f.number},{f.time},{','.join(map(fractions, points))}"

    return [save(folder / f"{t}.csv", lines(t)) for t in (0, 1)]


def epts(play, folder):
    offset = 500_000 * play.game
    bounds = "".join(
        f"<ProviderParameter><Name>{half}_half_{end}</Name>"
        f"<Value>{play.start(p) + offset + more}</Value></ProviderParameter>"
        for p, half in ((1, "first"), (2, "second"))
        for end, more in (("start", 0), ("end", play.length))
    )
    people = "".join(
        f'<Player id="{play.id(t, s)}" teamId="{t}">'
        f"<ShirtNumber>{play.shirt(s)}</ShirtNumber></Player>"
        + "".join(
            f'<PlayerChannel id="{t}_{s}{a}" playerId="{play.id(t, s)}" channelId="{a}"/>'
            for a in "xy"
        )
        for t, s in everyone()
    )

    def split(separator, parts):
        return f'<SplitRegister separator="{separator}">{"".join(parts)}</SplitRegister>'

    points = (
        split(",", (f'<PlayerChannelRef playerChannelId="{t}_{s}{a}"/>' for a in "xy"))
        for t, s in everyone()
    )
    ball = split(",", (f'<BallChannelRef channelId="{a}"/>' for a in "xy"))
    last = offset + play.start(2) + play.length - 1
    meta = (
        f"<main><GlobalConfig><FrameRate>{play.rate}</FrameRate>{bounds}</GlobalConfig>"
        f'<Team id="0"/><Team id="1"/>{people}'
        f'<DataFormatSpecification separator=":" startFrame="{offset}" endFrame="{last}">'
        f'<StringRegister name="frameCount"/>{split(";", points)}{ball}'
        "</DataFormatSpecification></main>"
    )

    def line(f):
        people = ";".join(fractions(f.at(t, s)) for t, s in everyone())
        return f"{f.number + offset}:{people}:{fractions(f.ball)}"

    return [save(folder / "t.txt", map(line, play.frames())), save(folder / "m.xml", [meta])]


WRITERS = {
    writer.__name__: writer
    for writer in (
        epts,
        hawkeye,
        metrica,
        pff,
        secondspectrum,
        signality,
        skillcorner,
        sportec,
        statsperform,
        tracab,
    )
}
"""Each returns its files, with the frames first and the metadata last."""


def write(format, folder, **play):
    folder.mkdir(parents=True, exist_ok=True)
    return WRITERS[format](Play(**play), folder)


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]), length=int(sys.argv[3]) // 2)
