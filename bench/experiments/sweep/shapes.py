"""Generated data sets of many shapes, as the files that the command reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

USUAL_PARTS = 20_000
DENSE_WIDTH = 50
VOCABULARY = {"sparse": 50_000, "very-sparse": 2_000_000}
WORDS = {"sparse": 30, "very-sparse": 4}

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Shape:
    kind: str
    labels: int
    features: str  # dense, sparse or very-sparse
    parts: int = USUAL_PARTS  # Items or tokens.
    length: int = 1  # Of a chain.
    pairs: str = ""  # Of a multilabel model.

    def __str__(self) -> str:
        detail = (
            f"/length:{self.length}" if self.kind == "chain" else self.pairs and f"/{self.pairs}"
        )
        return f"{self.kind}/{self.features}/labels:{self.labels}/parts:{self.parts}{detail}"

    @property
    def suffix(self) -> str:
        return ".crfsuite" if self.kind == "chain" and self.features != "dense" else ".dat"


def all_shapes() -> Iterator[Shape]:
    for kind, length in (("multiclass", 1), ("multilabel", 1), ("chain", 20)):
        for features in ("dense", "sparse"):
            for labels in (2, 5, 50, 500):
                yield Shape(kind, labels, features, length=length)
            for parts in (USUAL_PARTS // 100, USUAL_PARTS * 10):
                yield Shape(kind, 5, features, parts, length)
        yield Shape(kind, 50, "very-sparse", length=length)
    for labels in (5, 50, 500):
        yield Shape("multilabel", labels, "dense", pairs="tree")
        yield Shape("multilabel", labels, "dense", 5 * USUAL_PARTS // labels, pairs="all")
    for features in ("dense", "sparse"):
        for length in (2, 5000):
            yield Shape("chain", 5, features, length=length)


def draw_truths(shape: Shape, random: np.random.Generator) -> Numbers:
    """A row of labels per part. Those of a set, and most of a chain, follow the one before."""
    width = min(3, shape.labels - 1) if shape.kind == "multilabel" else 1
    truths = random.integers(shape.labels, size=shape.parts * width)
    follows = random.random(truths.size) < (0 if shape.kind == "multiclass" else 0.6)
    steps = random.integers(1, 3, size=truths.size)
    for index in np.flatnonzero(follows):
        truths[index] = (truths[index - 1] + steps[index]) % shape.labels
    return truths.reshape(shape.parts, width)


def dense_rows(shape: Shape, truths: Numbers, random: np.random.Generator) -> Iterator[list[str]]:
    """Gaussian clouds that overlap."""
    centres = np.random.default_rng(0).normal(size=(shape.labels, DENSE_WIDTH))
    rows = 0.4 * centres[truths].sum(axis=1) + random.normal(size=(shape.parts, DENSE_WIDTH))
    for row in rows.tolist():
        yield [f"{index}:{value:.3f}" for index, value in enumerate(row, 1)]


def sparse_rows(shape: Shape, truths: Numbers, random: np.random.Generator) -> Iterator[list[str]]:
    """Bags of words with Zipf frequencies. A label has its own ranking for a share of them."""
    size = (shape.parts, WORDS[shape.features])
    ranks = (VOCABULARY[shape.features] ** random.random(size)).astype(np.int64)
    owners = np.take_along_axis(truths, random.integers(truths.shape[1], size=size), axis=1)
    for row in (ranks + np.where(random.random(size) < 0.3, 7 * (owners + 1), 0)).tolist():
        yield [f"{word}:1" for word in sorted(set(row))]


def write(shape: Shape, path: Path) -> None:
    random = np.random.default_rng(1)
    truths = draw_truths(shape, random)
    rows = (dense_rows if shape.features == "dense" else sparse_rows)(shape, truths, random)
    with path.open("w") as file:
        for part, (truth, row) in enumerate(zip(truths.tolist(), rows, strict=True)):
            label = ",".join(str(label + 1) for label in sorted(set(truth)))
            if shape.suffix == ".crfsuite":
                print(
                    label,
                    *row,
                    sep="\t",
                    end="\n" if (part + 1) % shape.length else "\n\n",
                    file=file,
                )
            elif shape.kind == "chain":
                print(label, f"qid:{part // shape.length + 1}", *row, file=file)
            else:
                print(label, *row, file=file)
