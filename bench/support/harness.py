"""What the benchmark scripts share: running the command, and printing a row for the table."""

import json
import os
import subprocess
import tempfile
import time
from typing import Any


def print_figure(job: str, own: float, peer: str = "", theirs: float = 0, unit: str = "s") -> None:
    """The line that figures.py reads, as in figure.hpp. The unit is `s` or `MB`."""
    print("figure", job, own, peer, theirs, unit, sep="\t", flush=True)


def run(*command: object) -> dict[str, Any]:
    """The JSON that the command prints, if any, with its `wall_seconds` and peak `megabytes`.

    Linux counts the caller's memory as the least that a child can peak at.
    """
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=output, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        measured = {
            "wall_seconds": time.perf_counter() - start,
            "megabytes": usage.ru_maxrss / 1024,
        }
        output.seek(0)
        errors.seek(0)
        if status != 0:
            raise SystemExit(f"failed: {' '.join(words)}\n{errors.read()}")
        return measured | dict(json.loads(output.read() or "{}"))
