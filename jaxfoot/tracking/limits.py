"""How much a match may hold. Each limit is checked before the dense arrays are allocated."""

PERIODS = 20
PERIOD_SECONDS = 4 * 3600
"""From a period's first frame to its last. The clock may start anywhere."""
CLOCK_SECONDS = 4e9
"""The largest time, which leaves room for Unix time."""
MATCH_SECONDS = 6 * 3600
FRAME_RATE = 200
NAMED_PLAYERS = 50
"""In each team. Identities that first appear after these are packed as anonymous tracks."""
IDENTITIES = 300
"""Both teams together, after packing."""
TRACKS = 200_000
"""Distinct `player` values, before packing."""
CELLS = 100_000_000
"""Frames times identities: 0.9 GB, or seven full matches at 50 Hz with 50 players."""
