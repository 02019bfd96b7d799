"""A real match that needs no download."""

from importlib.resources import files

from jaxfoot.tracking.match import Match
from jaxfoot.tracking.reading import read


def sample_match() -> Match | None:
    """Bayern v Dortmund, 2019, from SkillCorner's open data (MIT), if kloppy still ships it."""
    from kloppy import skillcorner

    folder = files("kloppy") / "tests" / "files"
    paths = [folder / f"skillcorner_{part}_data.json" for part in ("match", "structured")]
    if not all(path.is_file() for path in paths):
        return None
    dataset = skillcorner.load(*map(str, paths), coordinates="skillcorner", data_version="V2")
    return read(dataset, name="skillcorner")
