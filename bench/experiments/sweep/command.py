"""Trains and predicts through the command on generated data of many shapes, with every learner.

Usage: command.py HADES WORK_FOLDER [PATTERN]

PATTERN is a regular expression for names such as chain/dense/labels:5/parts:20000/length:20/bcfw.
Runs have one thread, a time limit and otherwise default options. The whole command's time includes
start-up, reading and saving. For L-BFGS on attributes, CRFsuite's time for a pass stands beside.
Memory reads at least as much as this script takes, about 37 MB.
"""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.experiments.sweep.shapes import Shape, all_shapes, write
from bench.peers.crfsuite.trainer import pass_seconds
from bench.support.harness import run

TIME_LIMIT = 5
SOLVERS = ("bcfw", "cutting-plane", "subgradient", "perceptron", "lbfgs")
COLUMNS = (
    "Run",
    "Command, s",
    "Training, s",
    "Passes",
    "End",
    "MB",
    "Prediction, s",
    "MB",
    "CRFsuite's pass over ours",
)


def measure(hades: str, shape: Shape, solver: str, data: Path) -> list[str]:
    model = data.with_name("model")
    options: list[object] = [
        "--json",
        "--threads",
        1,
        "--solver",
        solver,
        "--time-limit",
        TIME_LIMIT,
    ]
    if solver in ("subgradient", "perceptron"):
        options += ["--max-passes", 20]  # The default, which a time limit would lift.
    if shape.pairs:
        options += ["--label-pairs", shape.pairs]
    trained = run(hades, "train", shape.kind, data, "-o", model, *options)
    output = data.with_name("labels.txt")
    predicted = run(hades, "predict", model, data, "-o", output, "--json", "--threads", 1)
    against = ""
    if solver == "lbfgs" and shape.suffix == ".crfsuite":
        with ProcessPoolExecutor(1) as apart:
            theirs = apart.submit(pass_seconds, data).result()
        against = f"{theirs * trained['passes'] / trained['train_seconds']:.1f}×"
    return [
        f"{trained['wall_seconds']:.2f}",
        f"{trained['train_seconds']:.2f}",
        f"{trained['passes']:.0f}",
        trained["termination"],
        f"{trained['megabytes']:.0f}",
        f"{predicted['wall_seconds']:.2f}",
        f"{predicted['megabytes']:.0f}",
        against,
    ]


def main(hades: str, work: Path, pattern: str) -> None:
    print("", *COLUMNS, "", sep="|")
    print("|---" * len(COLUMNS) + "|")
    for shape in all_shapes():
        solvers = [name for name in SOLVERS if (shape.kind, name) != ("multilabel", "lbfgs")]
        solvers = [name for name in solvers if re.search(pattern, f"{shape}/{name}")]
        data = work / f"data{shape.suffix}"
        if solvers:
            # In another process, so that this one stays smaller than those that it measures.
            with ProcessPoolExecutor(1) as apart:
                apart.submit(write, shape, data).result()
        for solver in solvers:
            print(
                "",
                f"{shape}/{solver}",
                *measure(hades, shape, solver, data),
                "",
                sep="|",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3] if len(sys.argv) == 4 else "")
