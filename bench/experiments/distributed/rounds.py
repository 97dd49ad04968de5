"""Prints the rounds that each merge needs as the shards grow in number.

Usage: rounds.py HADES DATA WORK
"""

import sys
from pathlib import Path

from bench.support.harness import run

ROUNDS_PER_PASS = 4
MAX_PASSES = 400
MERGES = ["--merge line-search", "--merge add", "--beta 1"]


def rounds(train: list[object], shards: int, merge: str) -> str:
    options = ["--shards", shards, "--sample-fraction", 1 / ROUNDS_PER_PASS, *merge.split()]
    result = run(*train, *options, "--max-passes", MAX_PASSES, "--json")
    count = f"{result['passes'] * ROUNDS_PER_PASS:.0f}"
    return f"over {count}" if result["termination"] in ("pass_limit", "stalled") else count


def main(hades: str, data: Path, work: Path) -> None:
    folds = [data / f"ocr/fold{fold}.dat" for fold in range(1, 10)]
    ocr = ["chain", *folds, "--no-bias", "--lambda", 0.01, "--gap", 1e-3]
    msrc = ["segmentation", data / "msrc21/train.txt", "--feature-cache", work / "features"]
    for name, problem in ("OCR", ocr), ("MSRC-21", msrc):
        train = [hades, "train", *problem, "-o", work / "model"]
        print(f"\n| {name}: shards |", " | ".join(MERGES), "|")
        for shards in 2, 4, 8, 16, 32, 64:
            row = [rounds(train, shards, merge) for merge in MERGES]
            print(f"| {shards} |", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
