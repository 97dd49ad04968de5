"""Trains a segmentation model with each decoder, and prints a table of accuracy and time.

Usage: decoders.py HADES FOLDER METHOD,METHOD,... [TRAINING OPTIONS...], where FOLDER holds
train.txt and test.txt.
"""

import json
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
    trained = run(
        hades, "train", "segmentation", folder / "train.txt", "-o", model, *cache, *options
    )
    return {**trained, **run(hades, "eval", model, folder / "test.txt", *cache)}


def row(method: str, result: dict[str, Any]) -> str:
    kind = "certified" if result["certified"] else "estimated"
    return (
        f"| `{method}` | {result['train_seconds']:.1f} | {result['passes']:.0f} "
        f"| {result['primal']:.4f} | {1 - result['dual'] / result['primal']:.2%} {kind} "
        f"| {result['accuracy']:.1%} | {result['class_average_accuracy']:.1%} |"
    )


def main(hades: str, folder: str, methods: str, *options: str) -> None:
    print("| Decoder | Seconds | Passes | Primal | Gap | Test accuracy | Class average |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for method in methods.split(","):
            result = measure(hades, Path(folder), Path(scratch), ["--inference", method, *options])
            print(row(method, result), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
