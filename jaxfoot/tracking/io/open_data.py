"""The open matches that kloppy can fetch, converted once and then kept."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from jaxfoot.errors import JaxfootError
from jaxfoot.runtime import cache_folder
from jaxfoot.tracking.io.conventions import Conventions
from jaxfoot.tracking.io.providers import LoaderFailed, from_loader
from jaxfoot.tracking.io.reading import read
from jaxfoot.tracking.io.store import write
from jaxfoot.tracking.match import Match


@dataclass(frozen=True)
class Collection:
    """One publisher's open matches."""

    about: str
    licence: str
    provider: str
    loader: str
    matches: str


COLLECTIONS = {
    "skillcorner": Collection(
        "A-League 2024/25, broadcast tracking at 10 Hz",
        "MIT, SkillCorner (github.com/SkillCorner/opendata)",
        "skillcorner",
        "load_open_data",
        "1886347 1899585 1925299 1953632 1996435 2006229 2011166 2013725 2015213 2017461",
    ),
    "idsse": Collection(
        "German first and second divisions 2022/23, all players at 25 Hz",
        "CC BY 4.0, DFL (Bassek et al., 2025, doi:10.1038/s41597-025-04505-y)",
        "sportec",
        "load_open_tracking_data",
        "J03WMX J03WN1 J03WOH J03WOY J03WPY J03WQQ J03WR9",
    ),
    "metrica": Collection(
        "Anonymised matches, all players at 25 Hz",
        "No formal licence; acknowledge Metrica Sports (github.com/metrica-sports/sample-data)",
        "metrica",
        "load_open_data",
        "1 2 3",
    ),
}


def open_matches(choice: str = "all") -> list[str]:
    """The names that `all`, a collection or one match's name stands for."""
    names = [
        f"{source}-{id}"
        for source, collection in COLLECTIONS.items()
        for id in collection.matches.split()
        if choice.lower() in ("all", source, id.lower(), f"{source}-{id}".lower())
    ]
    if not names:
        raise JaxfootError(f"There is no open match {choice}. `jaxfoot download` lists them.")
    return names


def cached_path(name: str) -> Path:
    """Where an open match is kept once it is downloaded."""
    return cache_folder() / "matches" / f"{name}.parquet"


def download(name: str) -> Match:
    """An open match such as `idsse-J03WPY`: from the cache, or else fetched and put there."""
    name, *others = open_matches(name)
    if others:
        raise JaxfootError(f"Give one match, such as {name}.")
    try:
        return read(cached_path(name))
    except JaxfootError:
        match = _fetch(name)
    write(match, cached_path(name))
    return match


def _fetch(name: str) -> Match:
    from kloppy.config import config_context

    source, id = name.split("-")
    collection = COLLECTIONS[source]
    load = getattr(import_module(f"kloppy.{collection.provider}"), collection.loader)
    # The raw files run to hundreds of megabytes, and half of one must never be taken for the whole.
    with TemporaryDirectory() as raw, config_context("cache", raw):
        try:
            match = from_loader(
                lambda: load(match_id=id, coordinates=collection.provider), name, Conventions()
            )
        except LoaderFailed as error:
            raise JaxfootError(
                f"Could not download {name}. If you are offline, connect and run this again; "
                f"finished matches are kept. kloppy said: {error}"
            ) from error
    return replace(match, notes=(*match.notes, f"Licence: {collection.licence}."))
