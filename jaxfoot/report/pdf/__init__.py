"""The report on A4 paper: all that the page says, with stills in place of the replays."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    KeepTogether,
    PageBreak,
    SimpleDocTemplate,
    Spacer,
)

from jaxfoot.files import kinds
from jaxfoot.report.document import Document, Section
from jaxfoot.report.document.answers import Highlight, Summary, Words
from jaxfoot.report.document.cards import Card
from jaxfoot.report.document.coverage import Coverage
from jaxfoot.report.document.sketches import INK
from jaxfoot.report.pdf.run_list import printed_columns, run_tables
from jaxfoot.report.pdf.shapes import RULE, Bar, Picture, grid, table
from jaxfoot.report.pdf.text import PLAIN, heading, note, paragraph, register_fonts
from jaxfoot.report.wording import KINDS, counted

MARGIN, FRAME_PADDING = 30, 6
WIDTH = A4[0] - 2 * (MARGIN + FRAME_PADDING)


def write_pdf(document: Document, path: Path) -> None:
    """Write the document. The same one always gives the same bytes."""
    register_fonts()

    def footer(canvas: Any, _: object) -> None:
        words = note(f"{document.title[:90]}, page {canvas.getPageNumber()}", 7, alignment=TA_RIGHT)
        words.wrap(WIDTH, MARGIN)
        words.drawOn(canvas, MARGIN + FRAME_PADDING, MARGIN - 12)

    margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
    SimpleDocTemplate(
        file := io.BytesIO(),
        pagesize=A4,
        title=f"{document.title}: off-ball runs",
        author="",
        creator="jaxfoot",
        invariant=True,
        initialFontName=PLAIN,
        **margins,
    ).build(list(_pages(document)), onFirstPage=footer, onLaterPages=footer)
    # The mark must be near an end of the file. After the index of objects, it moves none of them.
    body, keyword, rest = file.getvalue().rpartition(b"trailer")
    path.write_bytes(body + keyword + f"\n% {kinds.REPORT.mark}".encode() + rest)


def _pages(document: Document) -> Iterator[Flowable]:
    yield from (note("", 8, bold=document.genre.upper()), heading(document.title, 17))
    missing = f"{document.warning}, so some runs are missing: see the last page."
    skipped = f"{counted(len(document.contents.skipped), 'file')} could not be used."
    lead = [document.lead, document.selection, missing * bool(document.warning), document.nothing]
    yield paragraph(" ".join([*lead, skipped * bool(document.contents.skipped)]))
    if not document.nothing:
        yield from _runs(document)
    yield from (Spacer(0, 12), CondPageBreak(260), heading("What the data holds"))
    yield from (paragraph(reason, bold="Left out:") for reason in document.contents.skipped)
    yield from map(_coverage, document.coverage)
    yield from (note(line, spaceBefore=6) for line in document.footer)


def _runs(document: Document) -> Iterator[Flowable]:
    yield from _terms(document.terms)
    yield from map(_summary, document.summaries)
    yield from _terms(document.summary_terms)
    for at, summary in enumerate(each for each in document.summaries if each.pictured):
        title = f"{summary.team.label}: {document.pictures_title}"
        yield from (Spacer(0, 8), CondPageBreak(230) if at else PageBreak())
        yield from (heading(title, colour=summary.team.colour), note(document.pictures_lead))
        yield from grid([_still(run) for run in summary.pictured], 2, 0.88 * WIDTH, space=2)
    yield from _section(document.teams, 1)
    yield from _section(document.players, 3)
    yield from _section(document.types, 4)
    listing = document.roster.listing
    unprinted = {
        "Type",
        "Run number",
        *["Pull"] * all(each.key != "pull" for each in printed_columns(listing)),
    }
    yield from (PageBreak(), heading(f"All {counted(len(listing), 'run')}"))
    yield from _terms([term for term in document.listing_terms if term[0] not in unprinted])
    yield from run_tables(document.roster, WIDTH)


def _terms(terms: list[tuple[str, str]]) -> Iterator[Flowable]:
    entries = [note(f"{meaning}.", 7, bold=f"{word}:") for word, meaning in terms]
    half = -(-len(entries) // 2)
    if entries:
        yield table([[entries[:half], entries[half:]]], [WIDTH / 2] * 2, gap=10, space=5)


def _plain(words: Words) -> str:
    return "".join(part if isinstance(part, str) else part.words for part in words)


def _summary(summary: Summary) -> Flowable:
    words = [heading(summary.team.label, 12, summary.team.colour)]
    words.append(paragraph("", 9.5, bold=_plain(summary.headline)))
    for question, answer in summary.answers:
        words.append(paragraph(_plain(answer), 9, bold=f"{question}:", spaceBefore=4))
    picture = [Picture(summary.sketch), note(summary.caption, 7)] if summary.answers else []
    rule = ("LINEABOVE", (0, 0), (-1, 0), 2, summary.team.colour)
    top = table([[words, picture]], [0.6 * WIDTH, 0.4 * WIDTH], rule, gap=10, space=4)
    lists = [[heading(title.words, 9), _best(runs)] for title, runs in summary.lists]
    return KeepTogether([top, *grid(lists, 2, WIDTH, space=2), Spacer(0, 6)])


def _best(runs: list[Highlight]) -> Flowable:
    rows = [
        [
            [paragraph("", 8, bold=run.who), note(f"{run.kind}, {run.when}", 7)],
            [
                paragraph("", 8, bold=run.figure, alignment=TA_RIGHT),
                note(run.outcome, 7, alignment=TA_RIGHT),
            ],
        ]
        for run in runs
    ]
    return table(rows, [WIDTH / 2 - 70, 60], ("LINEABOVE", (0, 0), (-1, -1), 0.3, RULE), gap=0)


def _still(run: Highlight) -> list[Flowable]:
    title = paragraph(f"{run.kind.lower()}, {run.when}", 8, bold=f"{run.who}:")
    return [title, Picture(run.sketch), note(run.story, 7, bold=run.figure)]


def _section(section: Section, across: int) -> Iterator[Flowable]:
    yield from (PageBreak(), heading(section.title), note(section.lead))
    yield from _terms(section.terms + section.kinds)
    cards = [_card(card, WIDTH / across - 10, across == 1) for card in section.cards]
    yield from grid(cards, across, WIDTH)


def _card(card: Card, width: float, wide: bool) -> list[Flowable]:
    """A wide card has its bars beside the pitch, and says what each kind of run is."""
    colour, size = card.team.colour if card.team else INK, 8.5 if wide else 7
    figures = ", ".join(f"{number} {label}" for number, label in card.figures)
    parts: list[Flowable] = [heading(card.title, size + 2 * bool(card.team), colour)]
    parts += [*(note(detail, size) for detail in card.details), paragraph(figures, size)]
    room = 0.52 * width if wide else width
    rows = [
        [
            [paragraph(kind, size - 0.5), *[note(KINDS[kind], 6.5)] * wide],
            Bar([(0, share)], colour),
            paragraph("", size, bold=f"{count:,}", alignment=TA_RIGHT),
        ]
        for kind, count, share in card.bars
    ]
    middle = ("VALIGN", (0, 0), (-1, -1), "MIDDLE")
    widths = [0.63 * room, 0.23 * room, 0.14 * room]
    bars = [table(rows, widths, middle, gap=2, space=0.4)] if rows else []
    if wide:
        return [*parts, table([[Picture(card.sketch), bars]], [width - room, room], gap=8, space=4)]
    return [*parts, Picture(card.sketch), *bars] if card.team else [Picture(card.sketch), *parts]


def _coverage(match: Coverage) -> Flowable:
    strip = [Bar(match.strip, "#0F2436", behind="#F3D9A4"), Spacer(0, 4)] * bool(match.strip)
    facts = table([[note(a, 8), paragraph(b, 8)] for a, b in match.facts], [55, WIDTH - 55])
    return KeepTogether([Spacer(0, 6), heading(match.label, 9.5), *strip, facts])
