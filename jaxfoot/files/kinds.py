"""The kinds of file that jaxfoot writes, and what each is recognised by."""

from dataclasses import dataclass

TABLE_SUFFIXES = (".csv", ".parquet")
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Kind:
    """One kind of output. A new kind may be defined wherever it is written."""

    name: str
    """What it is called in a message, and in the mark or seal that its files carry."""
    suffixes: tuple[str, ...]
    columns: str | None = None
    """For a table, a regular expression for all its column names joined by commas."""
    opening: bytes | None = None
    """For other files, a regular expression for their first bytes, if they need no `mark`."""
    holds_tracking: bool = False
    """Such a file may be the only copy of a match, so not just any other may replace it."""

    @property
    def mark(self) -> str:
        """The text that identifies a file other than a table, within 64 kB of either end."""
        return f"Made by jaxfoot: {self.name}."


MATCH = Kind("match", (".parquet",), r"period,time,team,player,x,y,.*", holds_tracking=True)
MATCH_TABLE = Kind("match", TABLE_SUFFIXES, MATCH.columns, holds_tracking=True)
"""A match that may also be written as CSV."""
FORECAST = Kind(
    "forecast",
    TABLE_SUFFIXES,
    r"period,origin,time,team,player,x,y(,radius|,scenario|,probability|,sample|,has_ball)*",
)
RUNS = Kind("table of runs", TABLE_SUFFIXES, r"run,match,period,.*,peak_speed,.*")
PASSES = Kind(
    "table of passes",
    TABLE_SUFFIXES,
    r"(.*,)?period,(origin,sample,)?start,end,(.*,)?receiver_team,(.*,)?receiver,(.*,)?completed(,.*)?",
)
PROFILE = Kind("run profile", TABLE_SUFFIXES, r"(team_name|position),.*,share,per_90,(.*,)?rank.*")
SIMILAR_PLAYERS = Kind(
    "table of similar players",
    TABLE_SUFFIXES,
    r"team_name,player,player_name,position,runs,similarity",
)
PICTURE = Kind("picture", PICTURE_SUFFIXES)
VIDEO = Kind("video", (".mp4", ".gif"))
REPORT = Kind(
    "report",
    (".html", ".htm", ".pdf"),
    opening=rb"\s*<!doctype html>.*?script-src 'sha256-[^>]*>.*?: off-ball runs</title>",
)
CLIPS = Kind(
    "clip timeline",
    (".xml",),
    # Video tools write the same elements, but not our labels in our layout.
    opening=rb"<\?xml version='1.0' encoding='utf-8'\?>\n<file>\n"
    rb"(  <SORT_INFO>\n[^/]*/sort_type>\n  </SORT_INFO>\n)?  <ALL_INSTANCES>\n"
    rb".*?<group>Period</group>.*?<group>Run</group>",
)
VOCABULARY = Kind("vocabulary", (".json",), opening=rb'\{\s*"version": \d+,.*?"controls": \[')
EXPORTED_MODEL = Kind("model for other runtimes", (".onnx", ".stablehlo"))
