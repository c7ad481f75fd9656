import re
from itertools import pairwise

from .pages import DOCS, README, ROOT, every_page, spans, tokens

FOLDERS = ("golden/", "hdl/", "sim/", "boards/", "scripts/", "tests/", "docs/")


def links(page):
    """Each relative link's file and anchor."""
    targets = (span.attrs.get("href") or span.attrs.get("src") for span in spans(page))
    for target in filter(None, targets):
        if "://" not in target:
            file, _, anchor = target.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    """As GitHub names a page's headings."""
    titles = [title.content for t, title in pairwise(tokens(page)) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@every_page
def test_links_lead_somewhere(page):
    broken = [
        (str(file), anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


@every_page
def test_the_source_files_that_it_names_exist(page):
    named = [s.content for s in spans(page) if s.type == "code_inline"]
    assert not [name for name in named if name.startswith(FOLDERS) and not any(ROOT.glob(name))]


def test_the_readme_lists_every_page():
    assert set(DOCS) <= {file for file, _ in links(README)}
