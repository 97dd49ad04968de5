"""What the checks in this folder share: the source tree, a compiler, and the verdict."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def compile_faults(compiler: list[str], source: str, what: str) -> Iterator[str]:
    """`compiler` is a command with its flags, and prints its own messages."""
    command = [*compiler, f"-I{ROOT / 'include'}", "-fsyntax-only", "-x", "c++", "-"]
    if subprocess.run(command, input=source, text=True).returncode != 0:
        yield f"{what} does not compile"


def exit_with(faults: Iterable[str]) -> None:
    found = list(faults)
    print(*found, f"{len(found)} faults", sep="\n")
    sys.exit(1 if found else 0)
