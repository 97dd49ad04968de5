"""Holds the library to its layout: the order of the layers, and what belongs under detail/."""

import re
from collections.abc import Iterator

from checks import ROOT, exit_with
from headers import INCLUDE, Header, Library, is_internal, layer_of, without_comments
from manual import users_pages

UMBRELLA = "hades.hpp"
MAY_INCLUDE = {
    "core": set[str](),
    "schedule": {"core"},
    "exec": {"core"},
    "graph": {"core"},
    "inference": {"core", "graph"},
    "polytope": {"core", "graph", "inference"},
    "vision": {"core", "graph"},
    "model": {"core", "graph", "inference"},
    "learn": {"core", "schedule", "exec"},
    "check": {"core", "graph"},
    "io": {"core", "graph", "vision"},
}
MAY_INCLUDE["workflow"] = set(MAY_INCLUDE)
MAY_INCLUDE[UMBRELLA] = set(MAY_INCLUDE) - {"polytope", "io", "workflow"}


def order_faults(path: str, header: Header) -> Iterator[str]:
    layer = layer_of(path)
    if layer not in MAY_INCLUDE:
        yield f"{path} is in no known layer"
        return
    for included in sorted(header.includes):
        if layer_of(included) not in {layer, *MAY_INCLUDE[layer]}:
            yield f"{path} includes {included}, which is not below it"


def namespace_faults(path: str, header: Header) -> Iterator[str]:
    for scope, line in header.statements:
        if is_internal(path) and scope.split("::")[:2] != ["hades", "detail"]:
            yield f"{path} has this outside hades::detail: {line}"


def forwarding_faults(path: str, header: Header) -> Iterator[str]:
    """A header forwards if it brings in the library's others, and adds nothing or new spellings."""
    own = [line for _, line in header.statements if not re.fullmatch(r"using [\w: =]+;", line)]
    if header.includes and not own and not header.has_own_directives and path != UMBRELLA:
        yield f"{path} only forwards to other headers"


def users_code() -> Iterator[tuple[str, str]]:
    for path in sorted((ROOT / "examples").rglob("*.[ch]pp")):
        yield str(path), path.read_text("utf-8")
    for page in users_pages(ROOT):
        yield str(page.path), "\n".join(page.code_spans)
        for block in page.blocks:
            yield f"{page.path}:{block.line}", f"{block.parameters}\n{block.code}"


def faults() -> Iterator[str]:
    library = Library(ROOT)
    for path, header in library.headers.items():
        for check in (order_faults, namespace_faults, forwarding_faults):
            yield from check(path, header)
    for place, code in users_code():
        if any(map(is_internal, INCLUDE.findall(code))):
            yield f"{place} includes a header from detail/"
        if re.search(r"\bdetail(::|/\w)|::detail\b", without_comments(INCLUDE.sub("", code))):
            yield f"{place} names something in detail"


if __name__ == "__main__":
    exit_with(faults())
