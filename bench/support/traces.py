"""Reads the command's traces, and finds when a run reached a target."""

import csv
import math
from pathlib import Path
from typing import NamedTuple


class TraceRow(NamedTuple):
    seconds: float
    passes: float
    primal: float


def read_trace(path: Path) -> list[TraceRow]:
    with path.open() as file:
        rows = csv.DictReader(file)
        return [TraceRow(*(float(row[name]) for name in TraceRow._fields)) for row in rows]


def seconds_to(trace: list[TraceRow], target: float) -> float:
    """As hades::seconds_to: interpolated between rows, and infinite if the target is not met."""
    before = None
    for row in trace:
        if row.primal <= target:
            if before is None:
                return row.seconds
            share = (before.primal - target) / (before.primal - row.primal)
            return before.seconds + share * (row.seconds - before.seconds)
        before = row
    return math.inf
