"""Checks the links and excerpts of the manual, and gathers its other C++ into one file.

usage: extract.py ROOT [OUTPUT.cpp]

A comment on the line before a `cpp` block, which readers do not see, says how it is compiled:

    <!-- from examples/signal.hpp -->      its lines stand in that file, in order
    <!-- given int rows, int columns -->   it is the body of a function with these parameters

A block with neither is the body of a function without parameters.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(
    r"(?:^ *<!-- (?P<kind>from|given) (?P<argument>(?:(?!-->).)*)-->\s*)?"
    r"^ *```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```",
    re.MULTILINE | re.DOTALL,
)
INCLUDE = re.compile(r"^ *#include.*", re.MULTILINE)

# A block shows what a call returns, and leaves its use to the reader. Without the final pop, clang
# would miss deprecated calls in the templates that it instantiates at the end of the file.
SOURCE = """#include "docs/prelude.hpp"
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
{functions}
#pragma GCC diagnostic pop
"""


@dataclass
class Block:
    page: Path
    line: int
    excerpt_of: str | None
    parameters: str
    code: str


def cpp_blocks(page: Path) -> Iterator[Block]:
    text = page.read_text("utf-8")
    for match in FENCE.finditer(text):
        if match["language"].strip().lower() in ("cpp", "c++"):
            line = text.count("\n", 0, match.start("code")) + 1
            argument = " ".join((match["argument"] or "").split())
            if match["kind"] == "from":
                yield Block(page, line, argument, "", match["code"])
            else:
                yield Block(page, line, None, argument, match["code"])


def excerpt_faults(root: Path, block: Block) -> Iterator[str]:
    """An excerpt may leave lines out and change their indentation."""
    if not block.excerpt_of:
        return
    source = root / block.excerpt_of
    remaining = map(str.strip, source.read_text("utf-8").splitlines() if source.exists() else [])
    for number, line in enumerate(block.code.splitlines(), block.line):
        if line.strip() and line.strip() not in remaining:
            yield f"{block.page}:{number}: this line does not follow in {block.excerpt_of}"
            return


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def link_faults(page: Path) -> Iterator[str]:
    without_code = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r"\]\(([^):\s]+)\)", without_code):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link to {link} leads nowhere"


def as_function(block: Block, number: int) -> str:
    """Inline, so that it is compiled in full but no machine code is made."""
    includes = "".join(f"{line}\n" for line in INCLUDE.findall(block.code))
    return (
        f'{includes}#line {block.line - 1} "{block.page}"\n'
        f"inline void block_{number}({block.parameters}) {{\n{INCLUDE.sub('', block.code)}}}\n"
    )


def main() -> int:
    root = Path(sys.argv[1])
    pages = sorted([*root.glob("*.md"), *root.glob("docs/*.md")])
    blocks = [block for page in pages for block in cpp_blocks(page)]
    if len(sys.argv) > 2:
        bodies = [block for block in blocks if not block.excerpt_of]
        functions = "".join(as_function(block, number) for number, block in enumerate(bodies))
        Path(sys.argv[2]).write_text(SOURCE.format(functions=functions), "utf-8")
        return 0
    faults = [fault for page in pages for fault in link_faults(page)]
    faults += [fault for block in blocks for fault in excerpt_faults(root, block)]
    print(*faults, f"{len(faults)} faults in {len(pages)} pages", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
