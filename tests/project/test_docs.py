"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each Python block, and each shell line that calls jaxfoot, in order."""
    for language, text in FENCE.findall(page.read_text("utf-8")):
        if language == "python":
            yield text
        elif language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            yield from (shlex.split(x, comments=True) for x in lines if x.startswith("jaxfoot "))


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_examples_run(page, short_match, cli, example_folder, monkeypatch):
    # The demo has tests of its own on the real match, which takes far longer.
    monkeypatch.setattr("jaxfoot.tracking.sample_match", lambda: short_match)
    names = {}
    for example in examples(page):
        if isinstance(example, str) and (module := re.match(r"# (\w+\.py)\n", example)):
            Path(module[1]).write_text(example)
        elif isinstance(example, str):
            exec(compile(example, str(page), "exec"), names)
        else:
            status, _, message = cli(*example[1:])
            assert status == 0, f"{shlex.join(example)}: {message}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"(?:\]\(|src=\")(?!\w+:)([^)\" ]+)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken
