"""Checks that what release 0.2.0 showed its users works with today's headers.

usage: release_test.py COMPILER [FLAGS...]

With -DHADES_TEST_MPI=1 among the flags, the example that needs MPI is compiled too.
The release is taken from the git history. Without that the exit status says "skipped".
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from checks import ROOT, compile_faults, exit_with
from headers import INCLUDE, Library, layer_of
from manual import Page, users_pages

RELEASE = "2233cba"
SKIPPED = 77

# What the release's snippets could use without saying so, besides the library.
PRELUDE = """#include <iostream>
#include <boost/graph/adjacency_list.hpp>
extern const hades::Multiclass problem;
extern std::vector<hades::ExampleOf<hades::Multiclass>> examples;
"""


def unpack_release(folder: Path) -> bool:
    git = ["git", "-C", str(ROOT)]
    probe = [*git, "cat-file", "-e", f"{RELEASE}^{{commit}}"]
    if not shutil.which("git") or subprocess.run(probe, capture_output=True).returncode != 0:
        return False
    parts = ["README.md", "docs", "examples", "include"]
    archive = subprocess.check_output([*git, "archive", RELEASE, *parts])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return True


def promised_names(released: Library, pages: list[Page]) -> dict[str, set[str]]:
    """For each header that the manual named, the shown names that it gave and must still give.

    Those are the names of its own layer and those on the pages that name it; for the umbrella, all.
    """
    shown = {word for page in pages for word in page.words()}
    promised: dict[str, set[str]] = {}
    for page in pages:
        for header in page.headers(released):
            for source in released.reached_by([header]):
                is_own = header == "hades.hpp" or layer_of(source) == layer_of(header)
                names = released.names[source] & (shown if is_own else page.words())
                promised.setdefault(header, set()).update(names)
    return promised


def header_faults(today: Library, promised: dict[str, set[str]]) -> Iterator[str]:
    for header, names in sorted(promised.items()):
        if header not in today.headers:
            yield f"{header} is gone"
        elif lost := names - today.names_through([header]):
            yield f"{header} no longer gives {', '.join(sorted(lost))}"


def name_faults(released: Library, today: Library, pages: list[Page]) -> Iterator[str]:
    shown = {word for page in pages for word in page.words()}
    names = shown & released.names_through(released.headers)
    for name in sorted(names - today.names_through(today.headers)):
        yield f"hades::{name} is gone"

    # A member, an option or an enumerator is shown without its type, so it is only sought.
    others = (shown - names) & released.words_through(released.headers)
    for word in sorted(others - today.words_through(today.headers)):
        yield f"no header has the word {word} any more"
    print(f"the released manual shows {len(names)} names, and {len(others)} other words of code")


def snippet_source(today: Library, pages: list[Page]) -> str:
    """They could assume every header, so they get those that define what they name."""
    code = PRELUDE + "".join(block.as_function() for page in pages for block in page.snippets)
    used = set(re.findall(r"hades::(\w+)", code))
    headers = [header for header, names in today.names.items() if names & used]
    return "".join(f"#include <hades/{header}>\n" for header in headers) + code


def manual_faults(release: Path, compiler: list[str]) -> Iterator[str]:
    released, today, pages = Library(release), Library(ROOT), users_pages(release)
    yield from header_faults(today, promised_names(released, pages))
    yield from name_faults(released, today, pages)
    yield from compile_faults(compiler, snippet_source(today, pages), "the released manual's code")


def example_faults(release: Path, compiler: list[str]) -> Iterator[str]:
    for path in sorted(release.glob("examples/*.cpp")):
        needs_mpi = "exec/mpi.hpp" in INCLUDE.findall(path.read_text("utf-8"))
        if needs_mpi and "-DHADES_TEST_MPI=1" not in compiler:
            print(f"{path.name} is left out, since there is no MPI")
        else:
            yield from compile_faults(compiler, f'#include "{path}"\n', f"the released {path.name}")


def main(compiler: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        release = Path(name)
        if not unpack_release(release):
            print(f"skipped: there is no git history with the commit {RELEASE}")
            sys.exit(SKIPPED)
        exit_with([*manual_faults(release, compiler), *example_faults(release, compiler)])


if __name__ == "__main__":
    main(sys.argv[1:])
