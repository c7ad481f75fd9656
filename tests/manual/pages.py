"""Reads the manual's Markdown."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README, WALKTHROUGH = ROOT / "README.md", ROOT / "docs" / "walkthrough.md"
DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "scripts/kinegate/bundled/README.md", *DOCS]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def spans(page):
    """The tokens within paragraphs, headings and cells: text, links, code and so on."""
    return [child for token in tokens(page) for child in token.children or ()]


def blocks(page, language):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info == language]


def commands(page, program):
    """The words after each call of `program` in the page's shell blocks."""
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    script = re.sub(r"\$\(.*\)", "substituted", script)
    lines = re.findall(rf"^(?:\w+=\S+ )*{program}( .*)?$", script, re.M)
    return [tuple(shlex.split(line, comments=True)) for line in lines]
