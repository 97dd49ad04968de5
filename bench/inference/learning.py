"""Trains a segmentation model with each decoder, and prints a table of accuracy and time.

Usage: learning.py HADES FOLDER METHOD,METHOD,... [TRAINING OPTIONS...], where FOLDER holds
train.txt and test.txt. Each figure is the median over three seeds.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def run(*command: str | Path) -> Any:
    return json.loads(subprocess.run([*command, "--json"], check=True, capture_output=True).stdout)


def measure(hades: str, folder: Path, scratch: Path, options: list[str]) -> dict[str, Any]:
    model = scratch / "model"
    cache: list[str | Path] = ["--feature-cache", scratch / "cache"]
    trained = run(hades, "train", "segmentation", folder / "train.txt", "-o", model, *cache, *options)
    return {**trained, **run(hades, "eval", model, folder / "test.txt", *cache)}


def row(method: str, runs: list[dict[str, Any]]) -> str:
    def median(key: str) -> float:
        return float(statistics.median(result[key] for result in runs))

    gap = statistics.median(1 - result["dual"] / result["primal"] for result in runs)
    kind = "certified" if all(result["certified"] for result in runs) else "estimated"
    return (
        f"| `{method}` | {median('train_seconds'):.2f} | {median('passes'):.0f} "
        f"| {median('primal'):.4f} | {median('dual'):.4f} | {gap:.2%} {kind} "
        f"| {median('accuracy'):.1%} | {median('class_average_accuracy'):.1%} |"
    )


def main(hades: str, folder: str, methods: str, *options: str) -> None:
    print("| Decoder | Seconds | Passes | Primal | Dual | Gap | Test accuracy | Class average |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for method in methods.split(","):
            choices = [["--inference", method, "--seed", str(seed), *options] for seed in range(3)]
            runs = [measure(hades, Path(folder), Path(scratch), choice) for choice in choices]
            print(row(method, runs), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
