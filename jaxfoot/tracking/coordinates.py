"""From a file's units and origin to metres from the centre spot."""

from jaxfoot.tracking.conventions import Conventions
from jaxfoot.tracking.match import Pitch
from jaxfoot.tracking.sightings import Sightings

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "yd": 0.9144, "ft": 0.3048}
FULL_SCALE = {"0-1": 1.0, "0-100": 100.0}


def to_metres(seen: Sightings, conventions: Conventions, pitch: Pitch) -> None:
    """Convert in place."""
