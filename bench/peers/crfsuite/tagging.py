"""Times CRFsuite's tagger and hades' on CoNLL-2000, with the same attributes and weight count.

Usage: tagging.py BENCH_CHAIN CONLL2000_FOLDER WORK_FOLDER

Both sides start from attribute names in memory and end with label names; each is the best of
several runs over the test set.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pycrfsuite

from bench.support.harness import print_figure

WORD_WINDOWS = [(-2,), (-1,), (0,), (1,), (2,), (-1, 0), (0, 1)]
TAG_WINDOWS = [tuple(range(first, first + n)) for n in (1, 2, 3) for first in range(-2, 4 - n)]
REPEATS = 7

Sentence = tuple[list[list[str]], list[str]]


def attributes(rows: list[list[str]], position: int) -> list[str]:
    """The attributes of CRFsuite's chunking example."""
    names = []
    for column, windows in enumerate((WORD_WINDOWS, TAG_WINDOWS)):
        for window in windows:
            if position + window[0] >= 0 and position + window[-1] < len(rows):
                field = "|".join(f"{('w', 'pos')[column]}[{offset}]" for offset in window)
                value = "|".join(rows[position + offset][column] for offset in window)
                names.append(f"{field}={value}")
    if position == 0:
        names.append("__BOS__")
    if position == len(rows) - 1:
        names.append("__EOS__")
    return names


def read_sentences(path: Path) -> list[Sentence]:
    sentences = []
    for block in path.read_text().strip().split("\n\n"):
        rows = [line.split() for line in block.splitlines()]
        tokens = [attributes(rows, position) for position in range(len(rows))]
        sentences.append((tokens, [row[2] for row in rows]))
    return sentences


def write_crfsuite(path: Path, sentences: list[Sentence]) -> None:
    with path.open("w") as file:
        for tokens, labels in sentences:
            for names, label in zip(tokens, labels, strict=True):
                escaped = (name.replace("\\", "\\\\").replace(":", "\\:") for name in names)
                print(label, *escaped, sep="\t", file=file)
            print(file=file)


def crfsuite_speed(training: list[Sentence], test: list[Sentence], folder: Path) -> float:
    """Tokens a second. A few iterations give every weight a value, which is all that matters."""
    trainer = pycrfsuite.Trainer("lbfgs", {"c2": 1, "max_iterations": 3}, verbose=False)
    for tokens, labels in training:
        trainer.append(tokens, labels)
    trainer.train(str(folder / "crfsuite.model"))
    print(f"CRFsuite has {trainer.logparser.featgen_num_features} weights")

    tagger = pycrfsuite.Tagger()
    tagger.open(str(folder / "crfsuite.model"))
    prepared = [pycrfsuite.ItemSequence(tokens) for tokens, _ in test]
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        for sentence in prepared:
            tagger.tag(sentence)
        seconds.append(time.perf_counter() - start)
    return sum(len(labels) for _, labels in test) / min(seconds)


def hades_speeds(program: str, folder: Path) -> dict[str, float]:
    """Tokens a second, by benchmark."""
    options = ["filter=tag_", "format=json", f"repetitions={REPEATS}", "min_time=0.05"]
    report = subprocess.check_output(
        [program, *(f"--benchmark_{option}" for option in options)],
        env=os.environ | {"HADES_TAGGING_DIR": str(folder)},
    )
    runs = [run for run in json.loads(report)["benchmarks"] if run["run_type"] == "iteration"]
    print(f"hades has {runs[0]['weights']:.0f} weights")
    speeds: dict[str, float] = {}
    for run in runs:
        speeds[run["name"]] = max(speeds.get(run["name"], 0), run["items_per_second"])
    return speeds


def main(program: str, data: Path, folder: Path) -> None:
    training, test = read_sentences(data / "train.txt"), read_sentences(data / "test.txt")
    write_crfsuite(folder / "train.crfsuite", training)
    write_crfsuite(folder / "test.crfsuite", test)
    peer = crfsuite_speed(training, test, folder)
    speeds = hades_speeds(program, folder)
    own = 1 / speeds["tag_from_names/real_time"]
    print_figure("A CoNLL-2000 token, from attribute names", own, "CRFsuite", 1 / peer)
    print_figure("A CoNLL-2000 token, from numbers", 1 / speeds["tag_from_numbers/real_time"])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
