"""The open matches that can be downloaded, converted once and then kept."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from jaxfoot.errors import JaxfootError
from jaxfoot.files import claim, kinds, scratch_folder
from jaxfoot.runtime import cache_folder, private_cache
from jaxfoot.tracking.io.fetching import fetch
from jaxfoot.tracking.io.providers import read_provider
from jaxfoot.tracking.io.reading import read
from jaxfoot.tracking.io.store import write
from jaxfoot.tracking.match import Match

GITHUB = "https://github.com"
HUGGING_FACE = "https://huggingface.co"


@dataclass(frozen=True)
class Collection:
    """One publisher's open matches."""

    about: str
    licence: str
    provider: str
    urls: Callable[[str], list[str]]
    """Where the files of one match are."""
    matches: str


def _skillcorner_urls(id: str) -> list[str]:
    # Unlike raw.githubusercontent.com, this address leads on to files kept in Git LFS.
    stem = f"{GITHUB}/SkillCorner/opendata/raw/refs/heads/master/data/matches/{id}/{id}"
    return [f"{stem}_match.json", f"{stem}_tracking_extrapolated.jsonl"]


def _idsse_urls(id: str) -> list[str]:
    division = 1 if id in ("J03WMX", "J03WN1") else 2
    return [
        f"{HUGGING_FACE}/datasets/pysport/idsse-data/resolve/main/"
        f"DFL_{kind}_DFL-COM-00000{division}_DFL-MAT-{id}.xml"
        for kind in ("02_01_matchinformation", "04_03_positions_raw_observed")
    ]


def _metrica_urls(id: str) -> list[str]:
    folder = f"{GITHUB}/metrica-sports/sample-data/raw/refs/heads/master/data/Sample_Game_{id}"
    sheets = [f"RawTrackingData_{side}_Team.csv" for side in ("Home", "Away")]
    parts = ["metadata.xml", "tracking.txt"] if id == "3" else sheets
    return [f"{folder}/Sample_Game_{id}_{part}" for part in parts]


COLLECTIONS = {
    "skillcorner": Collection(
        "A-League 2024/25, broadcast tracking at 10 Hz",
        "MIT, SkillCorner (github.com/SkillCorner/opendata)",
        "skillcorner",
        _skillcorner_urls,
        "1874553 1886347 1899585 1925299 1927964 1953632 1959846 1986691 1996435 1996436 "
        "2006229 2006363 2007448 2007721 2010085 2011166 2013725 2015213 2016236 2017461",
    ),
    "idsse": Collection(
        "German first and second divisions 2022/23, all players at 25 Hz",
        "CC BY 4.0, DFL (Bassek et al., 2025, doi:10.1038/s41597-025-04505-y)",
        "sportec",
        _idsse_urls,
        "J03WMX J03WN1 J03WOH J03WOY J03WPY J03WQQ J03WR9",
    ),
    "metrica": Collection(
        "Anonymised matches, all players at 25 Hz",
        "No formal licence; acknowledge Metrica Sports (github.com/metrica-sports/sample-data)",
        "metrica",
        _metrica_urls,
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
    """An open match: from the cache, or else fetched, imported and put there.

    The proxy in `HTTPS_PROXY` is used, unless `NO_PROXY` names the host.

    Args:
        name: One match, such as "idsse-J03WPY". `open_matches()` lists them.

    Returns:
        The match, with its licence among its notes.

    Raises:
        JaxfootError: If there is no such match, or it cannot be fetched whole.

    >>> download("idsse")
    Traceback (most recent call last):
    jaxfoot.errors.JaxfootError: Give one match, such as idsse-J03WMX.
    """
    name, *others = open_matches(name)
    if others:
        raise JaxfootError(f"Give one match, such as {name}.")
    if (match := _cached(name)) is None:
        match = _fetch(name)
        write(match, claim(cached_path(name), kinds.MATCH, overwrite=True))
    private_cache("matches")
    return match


def _cached(name: str) -> Match | None:
    try:
        match = read(cached_path(name))
    except JaxfootError:
        return None
    # Version 0.1 kept SkillCorner's estimates as if they were sightings.
    return None if any("does not mark" in note for note in match.notes) else match


def _fetch(name: str) -> Match:
    source, id = name.split("-")
    collection = COLLECTIONS[source]
    # The raw files run to hundreds of megabytes, so they are not kept.
    with scratch_folder(private_cache("matches")) as raw:
        files = {url: raw / url.rpartition("/")[2] for url in collection.urls(id)}
        try:
            for url, path in files.items():
                fetch(url, path)
            match = read_provider(list(files.values()), collection.provider, name=name)
        except JaxfootError as error:
            raise JaxfootError(f"Could not download {name}. {error}") from error
    return replace(match, notes=(*match.notes, f"Licence: {collection.licence}."))
