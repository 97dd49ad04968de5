"""Times likelihood training to CRFsuite's final loss, on OCR and CoNLL-2000 with c2 = 1.

Usage: training.py HADES DATA_FOLDER WORK_FOLDER

CRFsuite takes minutes, so its results are kept in WORK_FOLDER and reused; empty the folder to run
it again. Both sides' times leave out reading the data.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

PEER = [sys.executable, str(Path(__file__).with_name("crfsuite_trainer.py"))]


def run(*command: object) -> dict[str, Any]:
    """The command's JSON, with its peak memory."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(words)}")
    return {"megabytes": usage.ru_maxrss / 1024, **json.loads(output or "{}")}


def peer_result(name: str, data: Path, work: Path) -> dict[str, Any]:
    kept = work / f"{name}.json"
    if not kept.exists():
        kept.write_text(json.dumps(run(*PEER, name, data, work)))
    return dict(json.loads(kept.read_text()))


def passes_to(target: float, train: list[object], work: Path) -> str:
    """The first row of a trace that reaches the target. Any thread count takes the same steps."""
    run(*train, "--gap", 2e-6, "--trace", work / "trace.csv")
    with (work / "trace.csv").open() as file:
        return next(row["passes"] for row in csv.DictReader(file) if float(row["primal"]) <= target)


def compare(
    hades: str, name: str, files: list[Path], test: Path, peer: dict[str, Any], work: Path
) -> None:
    examples = peer["examples"]
    model = work / f"{name}.hades"
    train: list[object] = [hades, "train", "chain", *files, "-o", model, "--json", "--no-bias"]
    train += ["--solver", "lbfgs", "--lambda", 2 / examples]
    passes = passes_to(peer["loss"] / examples, train, work)
    print(
        f"{name}, CRFsuite: {peer['weights']} weights, loss {peer['loss']:.2f}, "
        f"{peer['iterations']} iterations, {peer['seconds']:.2f} s, {peer['megabytes']:.0f} MB"
    )
    for threads in (1, 2):
        ours = run(*train, "--gap", 0, "--max-passes", passes, "--threads", threads)
        print(
            f"{name}, hades on {threads}: {ours['dimension']} weights, "
            f"loss {ours['primal'] * examples:.2f}, {ours['passes']:.0f} passes, "
            f"{ours['train_seconds']:.2f} s, {ours['megabytes']:.0f} MB, "
            f"{peer['seconds'] / ours['train_seconds']:.1f}x"
        )
    scores = run(hades, "eval", model, test, "--json")
    print({key: round(scores[key], 4) for key in ("accuracy", "chunk_f1") if key in scores})


def main(hades: str, data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    run(*PEER, "convert", data, work)
    folds = [data / "ocr" / f"fold{fold}.dat" for fold in range(10)]
    for name, files, test in (
        ("ocr", folds[1:], folds[0]),
        ("conll2000", [work / "train.crfsuite"], work / "test.crfsuite"),
    ):
        compare(hades, name, files, test, peer_result(name, data, work), work)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
