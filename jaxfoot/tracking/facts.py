"""What a stored match remembers beside its rows, and how to tell that those were edited."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace

import msgspec
import numpy as np
from jaxtyping import Bool

from jaxfoot.files.parquet import PANDAS_ATTRS, decode_facts, encode_facts
from jaxfoot.tracking import limits
from jaxfoot.tracking.fields import AWAY, HOME, MatchFields, Pitch, Player, is_pitch_size

VERSION = 1
KEY = "jaxfoot"
ORIGINAL_KEY = "jaxfoot.original"
"""An entry of its own, because version 0.1.0 refuses unknown fields under `KEY`."""
FRAME_LABELS = ("possession", "in_play")
Metadata = Mapping[bytes, bytes] | None


class Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The metadata of a stored match."""

    version: int
    pitch: Pitch
    team_names: tuple[str, str]
    players: tuple[Player, ...]
    home_direction: dict[int, int]
    inferred: tuple[str, ...]
    dropped: dict[str, int]
    notes: tuple[str, ...]
    fingerprint: int
    """Metadata outlives edits to the rows, so `home_direction` holds only while this does."""

    def __post_init__(self) -> None:
        sound = (
            is_pitch_size(self.pitch.length, self.pitch.width)
            and len(self.players) <= limits.IDENTITIES
            and {player.team for player in self.players} <= {HOME, AWAY}
            and set(self.home_direction.values()) <= {1, -1}
        )
        if not sound:
            raise ValueError("impossible pitch, players or direction")


class Original(msgspec.Struct, frozen=True):
    """Enough of the rows as they were written to see, later, which columns a user changed."""

    version: int
    teams: tuple[int, int]
    """The fingerprint of each team's positions."""
    goalkeepers: list[tuple[int, str]]
    changes: dict[str, list[tuple[int, int, float, int]]]
    """For each inferred label, the frame, period, time and value wherever it changes."""
    periods: dict[int, int] = msgspec.field(default_factory=dict)
    """How many frames each period has."""

    def holds(self, match: MatchFields, label: str) -> bool:
        """Whether an inferred label is as it was, though frames were removed or times shifted."""
        if label == "goalkeeper":
            return set(_goalkeepers(match)) <= set(self.goalkeepers)
        then = np.array(self.changes.get(label, []), float).reshape(-1, 4)
        now = np.array(_changes(match, label))
        if np.array_equal(then[:, [0, 3]], now[:, [0, 3]]):
            return True
        # Complex numbers sort by their real part and then their imaginary one.
        instants = match.period + 1j * (match.time + 1e-4)
        latest = np.searchsorted(then[:, 1] + 1j * then[:, 2], instants) - 1
        return bool(latest.min() >= 0 and np.array_equal(then[latest, 3], getattr(match, label)))


def fingerprint(match: MatchFields, players: Bool[np.ndarray, " players"] | None = None) -> int:
    """A checksum of a sample of the positions, whatever the order of the players."""
    sample = match.positions[:: max(1, len(match.time) // 500), :, 0].astype(np.float32)
    sample = sample if players is None else sample[:, players]
    return zlib.crc32(np.sort(sample[~np.isnan(sample)] + np.float32(0)).tobytes())


def team_fingerprints(match: MatchFields) -> tuple[int, int]:
    """The fingerprints of the home team and of the away team."""
    home = np.array([player.team == HOME for player in match.players], bool)
    return fingerprint(match, home), fingerprint(match, ~home)


def period_lengths(match: MatchFields) -> dict[int, int]:
    """How many frames each period has."""
    numbers, counts = np.unique(match.period, return_counts=True)
    return dict(zip(numbers.tolist(), counts.tolist(), strict=True))


def metadata_of(match: MatchFields) -> dict[bytes, bytes]:
    """The metadata of a match's table."""
    facts = Facts(
        version=VERSION,
        pitch=Pitch(float(match.pitch.length), float(match.pitch.width)),
        team_names=match.team_names,
        players=tuple(replace(player, team=int(player.team)) for player in match.players),
        home_direction={int(period): int(way) for period, way in match.home_direction.items()},
        inferred=tuple(sorted(match.inferred)),
        dropped=match.dropped,
        notes=match.notes,
        fingerprint=fingerprint(match),
    )
    changes = {label: _changes(match, label) for label in FRAME_LABELS if label in match.inferred}
    original = Original(
        VERSION, team_fingerprints(match), _goalkeepers(match), changes, period_lengths(match)
    )
    one, other = encode_facts(KEY, facts), encode_facts(ORIGINAL_KEY, original)
    attributes = json.loads(one[PANDAS_ATTRS]) | json.loads(other[PANDAS_ATTRS])
    return one | other | {PANDAS_ATTRS: json.dumps(attributes).encode()}


def stored_facts(metadata: Metadata) -> Facts | None:
    """The facts that `write` left in a table, if any."""
    return decode_facts(metadata, KEY, Facts, VERSION, "The stored match")


def stored_original(metadata: Metadata) -> Original | None:
    """The record of a table's original rows. Version 0.1.0 kept none."""
    return decode_facts(metadata, ORIGINAL_KEY, Original, VERSION, "The stored match")


def _goalkeepers(match: MatchFields) -> list[tuple[int, str]]:
    players = (match.players[index] for index in np.flatnonzero(match.goalkeeper.any(axis=0)))
    return [(int(player.team), player.id) for player in players]


def _changes(match: MatchFields, label: str) -> list[tuple[int, int, float, int]]:
    values = getattr(match, label)
    changed = np.r_[True, (values[1:] != values[:-1]) | (np.diff(match.period) != 0)]
    return [
        (int(frame), int(match.period[frame]), float(match.time[frame]), int(values[frame]))
        for frame in np.flatnonzero(changed)
    ]
