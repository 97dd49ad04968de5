"""Looks in the headers that need Eigen alone for what MinGW-w64 takes and MSVC would not.

usage: msvc_rules.py INCLUDE_DIR
"""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDERS_THAT_NEED_MORE = {"io", "polytope", "workflow"}
UNDEFINES_MIN_AND_MAX = "hades/core/detail/windows_macros.hpp"

# These may stand under `#ifdef __GNUC__`.
GNU_ONLY = {
    r"\b__(builtin_\w+|attribute__|int128|restrict__|typeof__)\b": "is an extension of g++",
    r"#\s*pragma\s+(GCC|clang)": "needs #ifdef __GNUC__",
}
NOWHERE = {
    r"#\s*include\s*<(?!hades/|Eigen/|boost/|mpi\.h>|\w+>).*": "is no header of standard C++",
    r"\b(ssize_t|uint|M_(PI|E|LN|SQRT)\w*|posix_\w+|aligned_alloc)\b": "is missing on Windows",
    r"(?<!long )\blong\b(?! long| double)|\b\d+[uU]?[lL]\b": "has 32 bits on Windows",
    r"\b(near|far|small|hyper|interface|pascal|cdecl)\b": "is a macro of <windows.h>",
}
COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])'""", re.S)


class Line(NamedTuple):
    place: str
    code: str


@functools.cache
def lines_of(root: Path, header: str) -> list[Line]:
    """The lines without their comments and literals."""
    text = (root / header).read_text("utf-8")
    code = COMMENT_OR_LITERAL.sub(lambda found: " " + "\n" * found[0].count("\n"), text)
    return [Line(f"{header}:{number}", line) for number, line in enumerate(code.split("\n"), 1)]


def broken_rules(lines: list[Line]) -> Iterator[str]:
    is_gnu_branch: list[bool] = []  # For each #if that is open.
    for place, code in lines:
        if code.startswith("#if"):
            is_gnu_branch.append(code.strip() == "#ifdef __GNUC__")
        elif code.startswith("#el"):
            is_gnu_branch[-1] = False
        elif code.startswith("#endif"):
            is_gnu_branch.pop()
        for pattern, fault in (NOWHERE if any(is_gnu_branch) else NOWHERE | GNU_ONLY).items():
            if found := re.search(pattern, code):
                yield f"{place}: `{found[0]}` {fault}"


def lines_as_compiled(root: Path, header: str, seen: set[str]) -> Iterator[Line]:
    """The lines with those of the library's headers in place of their first #include."""
    seen.add(header)
    for line in lines_of(root, header):
        included = re.match(r"#include <(hades/.*)>", line.code)
        if not included:
            yield line
        elif included[1] not in seen:
            yield from lines_as_compiled(root, included[1], seen)


def calls_taken_for_macros(root: Path, header: str) -> Iterator[str]:
    """The first call of min or max, if a program that includes `header` still has the macros."""
    for place, code in lines_as_compiled(root, header, set()):
        if place.startswith(UNDEFINES_MIN_AND_MAX):
            return
        if re.search(r"\b(min|max)\s*\(", code):
            yield f"{place}: `min` and `max` need <{UNDEFINES_MIN_AND_MAX}> before them"
            return


def main() -> int:
    root = Path(sys.argv[1])
    paths = [path.relative_to(root) for path in root.glob("hades/**/*.hpp")]
    paths = [path for path in paths if path.parts[1] not in FOLDERS_THAT_NEED_MORE]
    faults: set[str] = set()
    for path in paths:
        faults.update(broken_rules(lines_of(root, path.as_posix())))
        if "detail" not in path.parts:
            faults.update(calls_taken_for_macros(root, path.as_posix()))
    print(*sorted(faults), f"{len(faults)} faults in {len(paths)} headers", sep="\n")
    return 1 if faults or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
