"""Reads the pages of the manual: their C++, and the names and headers that they show.

A comment on the line before a `cpp` block, which readers do not see, says how it is compiled:

    <!-- from examples/signal.hpp -->      its lines stand in that file, in order
    <!-- given int rows, int columns -->   it is the body of a function with these parameters

A block with neither is the body of a function without parameters.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path

from headers import Library, without_comments

FENCE = re.compile(
    r"(?:^ *<!-- (?P<kind>from|given) (?P<argument>(?:(?!-->).)*)-->\s*)?"
    r"^ *```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```",
    re.MULTILINE | re.DOTALL,
)
INCLUDE = re.compile(r"^ *#include.*", re.MULTILINE)
CODE_SPAN = re.compile(r"`([^`]*)`")

# Inline, so that it is compiled in full but gives no machine code. A snippet shows what a call
# returns, and leaves its use to the reader.
FUNCTION = """#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
inline void {name}({block.parameters}) {{
#line {block.line} "{block.page}"
{body}
}}
#pragma GCC diagnostic pop
"""

# The manual shows these as hooks, members, verbs or values, not as the names in hades:: that they
# also are.
HOMONYMS = {
    *("add_feature_difference", "make_evaluation_oracle", "make_likelihood", "make_oracle"),
    *("compare", "train", "unlabelled"),
}


@dataclass
class Block:
    page: Path
    line: int
    excerpt_of: str | None
    parameters: str
    code: str

    def includes(self) -> str:
        return "".join(f"{line}\n" for line in INCLUDE.findall(self.code))

    def as_function(self) -> str:
        """Without its includes."""
        name = re.sub(r"\W", "_", f"block_{self.page.stem}_{self.line}")
        return FUNCTION.format(block=self, name=name, body=INCLUDE.sub("", self.code).rstrip())


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text("utf-8")
        self.prose = FENCE.sub("", self.text)
        self.blocks = list(self.read_blocks())
        self.snippets = [block for block in self.blocks if not block.excerpt_of]
        self.code_spans: list[str] = CODE_SPAN.findall(self.prose)

    def read_blocks(self) -> Iterator[Block]:
        for match in FENCE.finditer(self.text):
            if match["language"].strip().lower() in ("cpp", "c++"):
                line = self.text.count("\n", 0, match.start("code")) + 1
                argument = " ".join((match["argument"] or "").split())
                if match["kind"] == "from":
                    yield Block(self.path, line, argument, "", match["code"])
                else:
                    yield Block(self.path, line, None, argument, match["code"])

    def words(self) -> set[str]:
        """Those that it shows as C++, which leaves out paths, command lines and the like."""
        spans = [span for span in self.code_spans if not re.search(r"^hades |--|/|\.hpp", span)]
        code = [without_comments(INCLUDE.sub("", block.code)) for block in self.blocks]
        return set(re.findall(r"\b[A-Za-z_]\w*", " ".join(spans + code))) - HOMONYMS

    def headers(self, library: Library) -> set[str]:
        """Those of the library that it names. After one, the end of a sibling's name is enough."""
        named: list[str] = []
        for path in re.findall(r"[\w/]+\.hpp", self.text):
            if path.removeprefix("hades/") in library.headers:
                named.append(path.removeprefix("hades/"))
            elif named:
                fitting = [header for header in library.headers if header.endswith(path)]
                nearest = sorted(fitting, key=lambda header: len(commonprefix([header, named[-1]])))
                named += nearest[-1:]
        return set(named)


def all_pages(root: Path) -> list[Page]:
    return [Page(path) for path in sorted([*root.glob("*.md"), *root.glob("docs/*.md")])]


def users_pages(root: Path) -> list[Page]:
    """What these show is promised to users."""
    others = ("architecture.md", "CONTRIBUTING.md", "CHANGELOG.md")
    return [page for page in all_pages(root) if page.path.name not in others]
