"""Checks the manual's links, paths and excerpts, and that it gives a header for each name."""

import re
from collections.abc import Iterator

from checks import ROOT, exit_with
from headers import Library
from manual import CODE_SPAN, Block, Page, all_pages, users_pages


def anchors(page: Page) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.prose, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def link_faults(page: Page) -> Iterator[str]:
    for link in re.findall(r"\]\(([^):\s]+)\)", CODE_SPAN.sub("", page.prose)):
        path, _, anchor = link.partition("#")
        target = page.path.parent / path if path else page.path
        if not target.exists() or (anchor and anchor not in anchors(Page(target))):
            yield f"{page.path}: the link to {link} leads nowhere"


def path_faults(page: Page, files: list[str]) -> Iterator[str]:
    """A source file that is named with a folder must be the end of some file's path."""
    for path in re.findall(r"(?<![\w./])\w+/[\w/]+\.(?:hpp|cpp|py|sh)\b", page.text):
        if not path.startswith("boost/") and not any(file.endswith(f"/{path}") for file in files):
            yield f"{page.path}: there is no {path}"


def excerpt_faults(block: Block) -> Iterator[str]:
    """An excerpt may leave lines out and change their indentation."""
    if not block.excerpt_of:
        return
    source = ROOT / block.excerpt_of
    remaining = map(str.strip, source.read_text("utf-8").splitlines() if source.exists() else [])
    for number, line in enumerate(block.code.splitlines(), block.line):
        if line.strip() and line.strip() not in remaining:
            yield f"{block.page}:{number}: this line does not follow in {block.excerpt_of}"
            return


def header_faults() -> Iterator[str]:
    """Of the pages that show a name, one must name a header that gives it, besides the umbrella."""
    library = Library(ROOT)
    shown: set[str] = set()
    placed: set[str] = set()
    for page in users_pages(ROOT):
        shown |= page.words()
        placed |= page.words() & library.names_through(page.headers(library) - {"hades.hpp"})
    for header, names in library.names.items():
        for name in sorted(names & shown - placed):
            yield f"no page that shows {name} names a header that gives it, such as {header}"


def faults() -> Iterator[str]:
    folders = ("bench", "examples", "include", "tests", "tools")
    files = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*")]
    for page in all_pages(ROOT):
        yield from link_faults(page)
        if page.path.name != "CHANGELOG.md":
            yield from path_faults(page, files)
        for block in page.blocks:
            yield from excerpt_faults(block)
    yield from header_faults()


if __name__ == "__main__":
    exit_with(faults())
