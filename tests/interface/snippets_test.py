"""Compiles each page's snippets with the headers that they include, and no others.

usage: snippets_test.py COMPILER [FLAGS...]
       snippets_test.py --write FILE.cpp      gathers all snippets instead

A snippet also sees the includes of those above it on its page.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from checks import ROOT, compile_faults, exit_with
from manual import Page, all_pages

PRELUDE = f'#include "{Path(__file__).resolve().with_name("prelude.hpp")}"\n'


def source_of(page: Page) -> str:
    source = ""
    for block in page.snippets:
        source += block.includes()
        if re.search(r"\bproblem\b", block.code):
            source += PRELUDE
        source += block.as_function()
    return source


def faults(compiler: list[str]) -> Iterator[str]:
    for page in all_pages(ROOT):
        if page.snippets:
            yield from compile_faults(compiler, source_of(page), str(page.path))


if __name__ == "__main__":
    if sys.argv[1] == "--write":
        Path(sys.argv[2]).write_text("".join(map(source_of, all_pages(ROOT))), "utf-8")
    else:
        exit_with(faults(sys.argv[1:]))
