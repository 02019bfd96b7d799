"""Type for the PDF. Whatever a name holds is set as text, never read as ReportLab's markup."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

from jaxfoot.report.document.sketches import INK

PLAIN, BOLD, MUTED = "jaxfoot-sans", "jaxfoot-sans-bold", "#52606B"
_FILES = {PLAIN: "DejaVuSans.ttf", BOLD: "DejaVuSans-Bold.ttf"}
_EAST_ASIAN = {
    "HYSMyeongJo-Medium": "[\uac00-\ud7af]+",
    "HeiseiKakuGo-W5": "[\u3000-\u30ff]+",
    "STSong-Light": "[\u3400-\u9fff]+",
}
"""Scripts that DejaVu lacks, in the fonts that every PDF reader is to supply."""


@cache
def register_fonts() -> None:
    """DejaVu comes with matplotlib, and has the letters of far more names than Helvetica."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin, "matplotlib is a dependency"
    folder = Path(spec.origin).with_name("mpl-data") / "fonts" / "ttf"
    for name, file in _FILES.items():
        pdfmetrics.registerFont(TTFont(name, folder / file))
    pdfmetrics.registerFontFamily(PLAIN, PLAIN, BOLD, PLAIN, BOLD)


def markup(text: str) -> str:
    """Text as ReportLab's markup."""
    text = escape("".join(filter(str.isprintable, " ".join(text.split()))))
    for font, letters in _EAST_ASIAN.items():
        text, found = re.subn(letters, rf'<font name="{font}">\g<0></font>', text)
        if found and font not in pdfmetrics.getRegisteredFontNames():
            pdfmetrics.registerFont(UnicodeCIDFont(font))
    return text


def paragraph(
    text: str, size: float = 8.5, *, bold: str = "", colour: str = INK, **style: object
) -> Paragraph:
    """Some words in `bold`, and then the text. `style` is as for `ParagraphStyle`."""
    look = ParagraphStyle(
        "", fontName=PLAIN, fontSize=size, leading=1.28 * size, textColor=colour, **style
    )
    return Paragraph(f"<b>{markup(bold)}</b> " * bool(bold) + markup(text), look)


def note(text: str, size: float = 7.5, *, bold: str = "", **style: object) -> Paragraph:
    """A paragraph in grey."""
    return paragraph(text, size, bold=bold, colour=MUTED, **style)


def heading(text: str, size: float = 13, colour: str = INK) -> Paragraph:
    """A heading, which stays with what follows it."""
    return paragraph("", size, bold=text, colour=colour, keepWithNext=True, spaceAfter=size / 5)
