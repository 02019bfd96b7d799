"""Writing the report: as one HTML file that holds its own data, style and script, or as a PDF."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.forecast import Model, load
from jaxfoot.report.contents import MOST_REPLAYS, Contents, gather
from jaxfoot.report.document import Document
from jaxfoot.report.page_html import render
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.filters import Selection
from jaxfoot.runs.rules import Rules, RulesName, as_rules
from jaxfoot.runs.vocabulary import Vocabulary
from jaxfoot.scenes.sources import as_many
from jaxfoot.tracking import Batch
from jaxfoot.tracking.io.reading import Source


def write_report(
    matches: "Source | Iterable[Source] | Runs",
    path: PathLike,
    *,
    runs: Runs | None = None,
    rules: Rules | RulesName | None = None,
    model: Model | None = None,
    types: int | Vocabulary | None = None,
    pull: bool | None = None,
    same_teams: bool = False,
    replays: int = MOST_REPLAYS,
    title: str | None = None,
    credit: str | None = None,
    overwrite: bool = False,
    **filters: Unpack[Selection],
) -> Contents:
    """Write the report on one match or several, and return what it shows.

    Args:
        matches: One match or several, in any form that `jaxfoot.read` takes. The same match under
            two names counts once. Or else runs alone, which give a report without replays.
        path: An `.html` or `.pdf` file.
        runs: The runs to report on, which were detected in these matches. By default, all theirs.
        rules: What counts as a run, as for `runs.detect`.
        model: The model for forecasts and pull. By default, the bundled one.
        types: A number of run types, or a saved vocabulary, whose rules then cut the runs. By
            default, the types that `runs` have, or else a number that suits them.
        pull: Whether to show pull. By default, only with the bundled model.
        same_teams: Whether teams known only as home and away are the same two in every match.
        replays: The most runs that get a replay.
        title: The heading. By default, the teams or the file's name.
        credit: A line on the data's source, for the foot of the report.
        overwrite: Whether to replace a file other than a report that jaxfoot wrote.
        **filters: As for `Runs.select`. `team=` makes it an opposition report on that team.

    >>> model = jaxfoot.load("velocity")
    >>> set(write_report(match, "away.html", model=model, team="away").runs.table.team)
    {'away'}
    """
    output = claim(path, kinds.REPORT, overwrite=overwrite)
    on_paper = output.path.suffix.lower() == ".pdf"
    if isinstance(matches, Runs):
        runs = matches
        matches = []
    given: Any = {name: each for name, each in filters.items() if _is_given(each)}
    contents = gather(
        matches if isinstance(matches, Batch) else list(as_many(matches)),
        model or load(),
        saved=runs,
        rules=None if rules is None else as_rules(rules),
        types=types,
        filters=given,
        with_pull=model is None if pull is None else pull,
        same_teams=same_teams,
        most_replays=min(replays, 0) if on_paper else replays,
    )
    document = Document(contents, title, credit)
    with output.writing() as scratch:
        if on_paper:
            from jaxfoot.report.pdf import write_pdf  # It loads ReportLab.

            write_pdf(document, scratch)
        else:
            scratch.write_text(render(document), "utf-8", "replace")
    return contents


def _is_given(wanted: object) -> bool:
    return bool(wanted) if isinstance(wanted, Mapping) else wanted is not None
