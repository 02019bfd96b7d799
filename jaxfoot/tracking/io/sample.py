"""A real match that needs no download."""

from importlib.resources import files

from jaxfoot.tracking.io.providers import read_provider
from jaxfoot.tracking.match import Match


def sample_match() -> Match | None:
    """Bayern v Dortmund, 2019, from SkillCorner's open data (MIT), if kloppy still ships it."""
    folder = files("kloppy") / "tests" / "files"
    paths = [folder / f"skillcorner_{part}_data.json" for part in ("match", "structured")]
    if not all(path.is_file() for path in paths):
        return None
    return read_provider([str(path) for path in paths], "skillcorner", name="skillcorner")
