"""What the library's headers include and declare.

It relies on clang-format's layout, in which just what stands in a namespace starts in column 0.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
DIRECTIVE = re.compile(r"^ *#(?:.*\\\n)*.*", re.MULTILINE)
INCLUDE = re.compile(r'^ *# *include [<"]hades/(.*)[>"]', re.MULTILINE)
OWN_DIRECTIVE = re.compile(r"#define|#include <(?!hades/)\w+[/.]")
ATTRIBUTE = re.compile(r"\[\[.*?\]\]|(?:alignas|decltype)\(.*?\)|\bHADES_\w+")
NAMESPACE = re.compile(r"namespace ([\w:]*) ?\{")
NO_DEFINITION = re.compile(r"[\s}]|$|template\b|static_assert\b|(?:class|struct) \w+;")
DECLARED_NAME = re.compile(
    r"using \w+::(\w+);"
    r"|(?:class|struct|enum class|enum|concept|using) (\w+)"
    r"|[^(=]*?\b(?:const|constexpr) [^(=]*?(\w+) ?(?:=|\{)"
    r"|.*?(\w+)\("
)


def without_comments(source: str) -> str:
    """Also without the contents of literals."""
    return COMMENT_OR_LITERAL.sub(lambda match: "" if match[0][0] == "/" else '""', source)


def statements(source: str) -> Iterator[tuple[str, str]]:
    """The namespace and the first line of each thing that the source defines."""
    scopes: list[str] = []
    marked = re.sub(r"^\}  // namespace.*", "}namespace", source, flags=re.MULTILINE)
    for line in DIRECTIVE.sub("", without_comments(marked)).splitlines():
        if opened := NAMESPACE.match(line):
            scopes.append(opened[1])
        elif line == "}namespace":
            scopes.pop()
        elif not NO_DEFINITION.match(line):
            yield "::".join(scopes), ATTRIBUTE.sub("", line).strip()


@dataclass(frozen=True)
class Header:
    includes: frozenset[str]  # Of the library's, directly.
    statements: list[tuple[str, str]]
    words: frozenset[str]  # Of its code.
    has_own_directives: bool  # It defines a macro or includes another library's header.

    @staticmethod
    def read(path: Path) -> "Header":
        source = path.read_text("utf-8")
        words = frozenset(re.findall(r"\w+", without_comments(source)))
        includes = frozenset(INCLUDE.findall(source))
        return Header(includes, list(statements(source)), words, bool(OWN_DIRECTIVE.search(source)))

    def public_names(self) -> set[str]:
        """Those that it defines in `hades` itself."""
        lines = (line for scope, line in self.statements if scope == "hades")
        matches = filter(None, map(DECLARED_NAME.match, lines))
        return {name for match in matches for name in match.groups() if name}


def is_internal(header: str) -> bool:
    return "detail" in header.split("/")


def layer_of(header: str) -> str:
    return header.split("/")[0]


class Library:
    """The headers of a source tree, by their paths under include/hades."""

    def __init__(self, root: Path) -> None:
        folder = root / "include/hades"
        paths = sorted(folder.rglob("*.hpp"))
        self.headers = {path.relative_to(folder).as_posix(): Header.read(path) for path in paths}
        self.names = {path: header.public_names() for path, header in self.headers.items()}

    def reached_by(self, headers: Iterable[str]) -> set[str]:
        """These headers and all that they include. One that does not exist brings nothing."""
        reached: set[str] = set()
        pending = list(headers)
        while pending:
            header = pending.pop()
            if header in self.headers and header not in reached:
                reached.add(header)
                pending += self.headers[header].includes
        return reached

    def names_through(self, headers: Iterable[str]) -> set[str]:
        return {name for header in self.reached_by(headers) for name in self.names[header]}

    def words_through(self, headers: Iterable[str]) -> set[str]:
        return {word for header in self.reached_by(headers) for word in self.headers[header].words}
