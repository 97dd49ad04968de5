"""Builds and runs benchmarks, and writes the figures that they print into docs/benchmarks.md.

Usage: python -m bench.figures BUILD_FOLDER [NAME [ARGS...]]

Without a NAME it runs every group of groups.py that has rows. ARGS go to the group's command. A row
that was not measured stays as it was.
"""

import importlib.util
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.groups import GROUPS, Group

PAGE = Path("docs/benchmarks.md")
START = "<!-- ./dev bench rewrites the table from here -->\n"
END = "<!-- to here -->\n"
HEAD = "| Group | Job | hades | Against | That takes | Ratio |\n|---|---|--:|---|--:|--:|\n"


class Row(NamedTuple):
    group: str
    job: str
    own: str
    peer: str
    theirs: str
    ratio: str

    def __str__(self) -> str:
        return f"| {' | '.join(self)} |"


def rounded(value: float, digits: int) -> str:
    """To so many significant digits, but with every digit before the point."""
    return f"{value:.{max(0, digits - 1 - math.floor(math.log10(value)))}f}"


def amount(value: float, unit: str) -> str:
    if math.isinf(value):
        return "never"
    if unit == "s":
        for scale, name in ((1e-6, "ns"), (1e-3, "µs"), (1, "ms")):
            if value < scale:
                return f"{rounded(1000 * value / scale, 3)} {name}"
    return f"{rounded(value, 3 if unit == 's' else 2)} {unit}"


def row_of(group: str, line: str) -> Row:
    _, job, own, peer, theirs, unit = line.rstrip("\n").split("\t")
    if not peer:
        return Row(group, job, amount(float(own), unit), "", "", "")
    ratio = float(theirs) / float(own)
    ratio_text = f"{rounded(ratio, 2)}×" if 0 < ratio < math.inf else ""
    return Row(group, job, amount(float(own), unit), peer, amount(float(theirs), unit), ratio_text)


def read_table() -> dict[tuple[str, str], Row]:
    lines = PAGE.read_text().split(START)[1].split(END)[0].strip().splitlines()[2:]
    rows = (Row(*(cell.strip() for cell in line.split("|")[1:-1])) for line in lines)
    return {(row.job, row.peer): row for row in rows}


def write_table(rows: list[Row]) -> None:
    names = [group.name for group in GROUPS]
    lines = "".join(f"{row}\n" for row in sorted(rows, key=lambda row: names.index(row.group)))
    page = PAGE.read_text()
    PAGE.write_text(f"{page.split(START)[0]}{START}\n{HEAD}{lines}\n{END}{page.split(END)[1]}")


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        cache = (folder / "CMakeCache.txt").read_text()
        self.data = Path(re.findall(r"^HADES_DATA_DIR:\w+=(.*)$", cache, re.MULTILINE)[0])
        listing = (folder / "CMakeFiles" / "TargetDirectories.txt").read_text()
        self.targets = {Path(line).stem for line in listing.splitlines()}

    def lacks(self, group: Group) -> list[str]:
        return [
            *(target for target in group.targets.split() if target not in self.targets),
            *(
                str(self.data / name)
                for name in group.data.split()
                if not (self.data / name).exists()
            ),
            *(name for name in group.modules.split() if not importlib.util.find_spec(name)),
        ]

    def make(self, groups: list[Group]) -> None:
        if targets := sorted({target for group in groups for target in group.targets.split()}):
            options = ["--parallel", str(os.cpu_count()), "--target", *targets]
            subprocess.run(["cmake", "--build", self.folder, *options], check=True)

    def measure(self, group: Group, arguments: list[str]) -> Iterator[Row]:
        """Runs the group's command, and shows its output as it comes."""
        work = self.folder / "bench" / "work" / group.name
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        places = {"build": self.folder, "hades": self.folder / "hades", "data": self.data}
        words = [word.format(work=work, **places) for word in shlex.split(group.command)]
        words = [sys.executable if word == "python" else word for word in words] + arguments
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            for line in process.stdout:
                if line.startswith("figure\t"):
                    row = row_of(group.name, line)
                    line = f"{row}\n"
                    yield row
                print(line, end="", flush=True)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, words)


def choose(name: str | None) -> list[Group]:
    if name is None:
        return [group for group in GROUPS if not group.by_name_only]
    if chosen := [group for group in GROUPS if group.name == name]:
        return chosen
    sys.exit(f"there is no benchmark {name}; choose from {', '.join(g.name for g in GROUPS)}")


def main(build: Build, groups: list[Group], arguments: list[str]) -> bool:
    """Returns whether every group that could run succeeded."""
    notes = [
        f"{g.name}: skipped, without {', '.join(build.lacks(g))}" for g in groups if build.lacks(g)
    ]
    runnable = [group for group in groups if not build.lacks(group)]
    build.make(runnable)
    table = read_table()
    stale = {key for key, row in table.items() if row.group in {group.name for group in groups}}
    succeeded = True
    for group in runnable:
        start = time.perf_counter()
        try:
            for row in build.measure(group, arguments):
                key = (row.job, row.peer)
                table[key] = row._replace(group=table.get(key, row).group)
                stale.discard(key)
            notes.append(f"{group.name}: ran for {time.perf_counter() - start:.0f} s")
        except subprocess.CalledProcessError as error:
            notes.append(f"{group.name}: FAILED with status {error.returncode}")
            succeeded = False
        write_table(list(table.values()))
    notes += [f"skipped, and left as it was: {row}" for key, row in table.items() if key in stale]
    print("", *notes, sep="\n")
    return succeeded


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    wanted = choose(sys.argv[2] if len(sys.argv) > 2 else None)
    sys.exit(0 if main(Build(Path(sys.argv[1])), wanted, sys.argv[3:]) else 1)
