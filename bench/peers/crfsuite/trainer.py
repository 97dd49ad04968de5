"""Trains CRFsuite on OCR or CoNLL-2000, and prints what training.py compares as JSON.

Usage: trainer.py OCR|CoNLL-2000 DATA_FOLDER WORK_FOLDER
       trainer.py convert DATA_FOLDER WORK_FOLDER

Sequences are handed over one at a time, so the peak memory is CRFsuite's own and Python's.
"""

import itertools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pycrfsuite

from bench.peers.crfsuite.tagging import Sentence, read_sentences, write_crfsuite


def ocr_words(data: Path) -> Iterator[Sentence]:
    for fold in range(1, 10):
        with (data / "ocr" / f"fold{fold}.dat").open() as file:
            rows = (line.partition("#")[0].split() for line in file)
            for _, group in itertools.groupby(filter(None, rows), key=lambda row: row[1]):
                letters = list(group)
                pixels = [[entry.partition(":")[0] for entry in row[2:]] for row in letters]
                yield pixels, [row[0] for row in letters]


def attribute_sentences(path: Path) -> Iterator[Sentence]:
    with path.open() as file:
        for is_token, lines in itertools.groupby(file, key=lambda line: line != "\n"):
            if is_token:
                rows = [line.rstrip("\n").split("\t") for line in lines]
                yield [row[1:] for row in rows], [row[0] for row in rows]


def train(name: str, data: Path, work: Path) -> dict[str, float]:
    """The seconds are those of the iterations alone, without reading or feature generation."""
    trainer = pycrfsuite.Trainer("lbfgs", {"c2": 1}, verbose=False)
    trainer.set("feature.possible_states", name == "OCR")
    trainer.set("feature.possible_transitions", name == "OCR")
    examples = 0
    for tokens, labels in (
        ocr_words(data) if name == "OCR" else attribute_sentences(work / "train.crfsuite")
    ):
        trainer.append(tokens, labels)
        examples += 1
    trainer.train(str(work / f"{name}.crfsuite-model"))
    log = trainer.logparser
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return {
        "examples": examples,
        "weights": log.featgen_num_features,
        "loss": log.last_iteration["loss"],
        "iterations": len(log.iterations),
        "seconds": sum(iteration["time"] for iteration in log.iterations),
        "megabytes": int(peak) / 1024,
    }


def pass_seconds(path: Path) -> float:
    """The time of one L-BFGS iteration. Attributes are taken as names, with the value 1."""
    trainer = pycrfsuite.Trainer("lbfgs", {"c2": 1, "max_iterations": 2}, verbose=False)
    for tokens, labels in attribute_sentences(path):
        trainer.append(tokens, labels)
    trainer.train(f"{path}-model")
    last = trainer.logparser.last_iteration
    return float(last["time"] / last["linesearch_trials"])


def main(job: str, data: Path, work: Path) -> None:
    if job == "convert":
        for part in ("train", "test"):
            sentences = read_sentences(data / "conll2000" / f"{part}.txt")
            write_crfsuite(work / f"{part}.crfsuite", sentences)
    else:
        print(json.dumps(train(job, data, work)))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
