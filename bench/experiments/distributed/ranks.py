"""Two MPI ranks against one, with one thread each.

Usage: ranks.py HADES_MPI DATA WORK
"""

import os
import sys
from pathlib import Path
from statistics import median

from bench.support.harness import print_figure, run
from bench.support.traces import read_trace, seconds_to

SEEDS = 5
ON_TWO = ["mpirun", "-n", "2"]
ON_ONE = ["mpirun", "-n", "1"]


def msrc(hades: str, data: Path, work: Path) -> None:
    train: list[object] = [
        hades,
        "train",
        "segmentation",
        data / "msrc21/train.txt",
        "-o",
        work / "model",
    ]
    train += ["--threads", "1", "--json", "--lambda", "1e-4", "--gap", "0"]
    one, two = (run(*launch, *train, "--max-passes", 30) for launch in (ON_ONE, ON_TWO))
    print_figure(
        "MSRC-21, peak memory of each of two ranks",
        two["megabytes"],
        "one rank",
        one["megabytes"],
        "MB",
    )

    train += ["--feature-cache", work / "features"]
    own = [run(*ON_ONE, *train, "--seed", seed, "--max-passes", 30) for seed in range(SEEDS)]
    marks = {
        "the 30-pass mark": run(*ON_ONE, *train, "--textbook", "--max-passes", 30)["primal"],
        "one rank's 30-pass primal": median(result["primal"] for result in own),
    }
    traces = []
    for seed in range(SEEDS):
        for launch in ON_ONE, ON_TWO:
            run(*launch, *train, "--seed", seed, "--max-passes", 50, "--trace", work / "trace.csv")
            traces.append(read_trace(work / "trace.csv"))
    for name, mark in marks.items():
        seconds = [seconds_to(trace, mark) for trace in traces]
        print_figure(
            f"MSRC-21, two ranks, to {name}",
            median(seconds[1::2]),
            "one rank",
            median(seconds[::2]),
        )


def ocr(hades: str, data: Path, work: Path) -> None:
    folds = [data / f"ocr/fold{fold}.dat" for fold in range(1, 10)]
    train: list[object] = [
        hades,
        "train",
        "chain",
        *folds,
        "-o",
        work / "model",
        "--threads",
        "1",
        "--json",
    ]
    for job, options in {
        "λ = 0.001, to a certified gap of 0.1%": "--no-bias --lambda 0.001 --gap 1e-3",
        "likelihood": "--no-bias --solver lbfgs",
    }.items():
        one, two = (run(*launch, *train, *options.split()) for launch in (ON_ONE, ON_TWO))
        print_figure(
            f"OCR, two ranks, {job}", two["train_seconds"], "one rank", one["train_seconds"]
        )


if __name__ == "__main__":
    os.environ |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    for measure in msrc, ocr:
        measure(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
