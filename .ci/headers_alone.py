"""Compiles each header of the library with nothing before it but what it includes itself.

usage: headers_alone.py INCLUDE_DIR COMPILER [FLAGS...]

If c.hpp includes b.hpp and that includes a.hpp, one file that includes a, b and c in this order
checks all three. So the headers are covered with few such chains, and each chain is compiled once.
"""

import functools
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


@functools.cache
def included_by(root: Path, header: str) -> frozenset[str]:
    """The library's headers that `header` includes, directly or not."""
    direct = re.findall(r"^#include <(hades/.*)>", (root / header).read_text("utf-8"), re.MULTILINE)
    return frozenset(direct).union(*(included_by(root, name) for name in direct))


def cover_with_chains(root: Path) -> list[list[str]]:
    """The fewest chains, by matching each header with one that includes it; the heaviest first."""
    headers = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.hpp"))
    headers.sort(key=lambda header: -len(included_by(root, header)))
    predecessor: dict[str, str] = {}

    def find_successor(header: str, tried: set[str]) -> bool:
        for other in headers:
            if other not in tried and header in included_by(root, other):
                tried.add(other)
                if other not in predecessor or find_successor(predecessor[other], tried):
                    predecessor[other] = header
                    return True
        return False

    def chain_up_to(header: str) -> list[str]:
        return [*chain_up_to(predecessor[header]), header] if header in predecessor else [header]

    last_headers = [header for header in headers if not find_successor(header, set())]
    return [chain_up_to(header) for header in last_headers]


def compiles(command: list[str], chain: list[str]) -> bool:
    source = "".join(f"#include <{header}>\n" for header in chain)
    return subprocess.run(command, input=source, text=True).returncode == 0


def main() -> int:
    root = Path(sys.argv[1])
    command = [*sys.argv[2:], f"-I{root}", "-fsyntax-only", "-x", "c++", "-"]
    chains = cover_with_chains(root)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(functools.partial(compiles, command), chains)).count(False)
    print(f"{sum(map(len, chains))} headers in {len(chains)} chains, of which {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
