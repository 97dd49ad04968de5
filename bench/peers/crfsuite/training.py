"""Times likelihood training to CRFsuite's final loss, on OCR and CoNLL-2000 with c2 = 1.

Usage: training.py HADES DATA_FOLDER WORK_FOLDER

Both sides' times leave out reading the data.
"""

import sys
from pathlib import Path

from bench.support.harness import print_figure, run
from bench.support.traces import read_trace

PEER = [sys.executable, "-m", "bench.peers.crfsuite.trainer"]


def passes_to(target: float, train: list[object], work: Path) -> float:
    """The first row of a trace that reaches the target. Any thread count takes the same steps."""
    run(*train, "--gap", 2e-6, "--trace", work / "trace.csv")
    return next(row.passes for row in read_trace(work / "trace.csv") if row.primal <= target)


def compare(hades: str, name: str, files: list[Path], test: Path, data: Path, work: Path) -> None:
    peer = run(*PEER, name, data, work)
    examples = peer["examples"]
    model = work / f"{name}.hades"
    train: list[object] = [hades, "train", "chain", *files, "-o", model, "--json", "--no-bias"]
    train += ["--solver", "lbfgs", "--lambda", 2 / examples]
    passes = passes_to(peer["loss"] / examples, train, work)
    ours = run(*train, "--gap", 0, "--max-passes", passes, "--threads", 1)
    both = run(*train, "--gap", 0, "--max-passes", passes, "--threads", 2)
    print(
        f"CRFsuite: {peer['weights']} weights, loss {peer['loss']:.2f}, {peer['iterations']} steps"
    )
    print(
        f"hades: {ours['dimension']} weights, loss {ours['primal'] * examples:.2f}, {passes} passes"
    )
    job = f"{name}, to CRFsuite's loss"
    print_figure(job, ours["train_seconds"], "CRFsuite", peer["seconds"])
    print_figure(
        f"{job}, on two threads", both["train_seconds"], "one thread", ours["train_seconds"]
    )
    print_figure(f"{name}, peak memory", ours["megabytes"], "CRFsuite", peer["megabytes"], "MB")
    scores = run(hades, "eval", model, test, "--json")
    print({key: round(scores[key], 4) for key in ("accuracy", "chunk_f1") if key in scores})


def main(hades: str, data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    run(*PEER, "convert", data, work)
    folds = [data / "ocr" / f"fold{fold}.dat" for fold in range(10)]
    for name, files, test in (
        ("OCR", folds[1:], folds[0]),
        ("CoNLL-2000", [work / "train.crfsuite"], work / "test.crfsuite"),
    ):
        compare(hades, name, files, test, data, work)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
