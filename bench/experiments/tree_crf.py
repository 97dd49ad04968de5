"""Four questions about learning a CRF, answered with the tree of regions on MSRC-21.

Usage: tree_crf.py HADES MSRC21_FOLDER WORK_FOLDER [size|features|piecewise|learners]...

Each model trains on one thread, on train.txt or a part of it, and is scored on test.txt.
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.support.harness import run

TREE = ("--tree", "--solver", "lbfgs")


@dataclass
class Bench:
    hades: str
    data: Path
    work: Path

    def run(self, *arguments: object) -> dict[str, Any]:
        shared = ("--json", "--threads", 1, "--feature-cache", self.work / "cache")
        return run(self.hades, *arguments, *shared, "--skip-unlabelled")

    def row(self, name: str, *options: object, images: Path | None = None) -> None:
        model = self.work / "model.hades"
        images = images or self.data / "train.txt"
        trained = self.run("train", "segmentation", images, "-o", model, *options)
        scores = self.run("eval", model, self.data / "test.txt")
        print(
            f"| {name} | {100 * scores['accuracy']:.1f} "
            f"| {100 * scores['class_average_accuracy']:.1f} "
            f"| {trained['passes']:.0f} | {trained['train_seconds']:.1f} |",
            flush=True,
        )

    def subset(self, divisor: int) -> Path:
        """A list of a random part of the training images. Smaller parts lie inside larger ones."""
        for name in ("images", "labels", "classes.txt"):
            if not (self.work / name).exists():
                (self.work / name).symlink_to((self.data / name).resolve())
        names = (self.data / "train.txt").read_text().split()
        kept = set(random.Random(0).sample(names, len(names))[: len(names) // divisor])
        path = self.work / f"train-{divisor}.txt"
        path.write_text("".join(f"{name}\n" for name in names if name in kept))
        return path


def size(bench: Bench) -> None:
    for divisor in (4, 2, 1):
        for passes in (10, 30, 90):
            limits = ("--gap", 0, "--max-passes", passes)
            bench.row(f"1/{divisor} of the images", *TREE, *limits, images=bench.subset(divisor))


def features(bench: Bench) -> None:
    for groups in ("colour", "textons", "gradients", "colour,textons,gradients"):
        bench.row(groups, *TREE, "--features", groups)


def piecewise(bench: Bench) -> None:
    bench.row("unary only", *TREE, "--unary-only")
    bench.row("piecewise", *TREE, "--objective", "piecewise")
    bench.row("joint", *TREE)


def learners(bench: Bench) -> None:
    bench.row("tree, likelihood", *TREE)
    bench.row("tree, structured SVM", "--tree")
    bench.row("graph, structured SVM")
    bench.row("graph, pseudolikelihood", "--solver", "lbfgs", "--objective", "pseudolikelihood")
    bench.row("graph, approximate likelihood", "--solver", "lbfgs")


def main(bench: Bench, names: list[str]) -> None:
    bench.work.mkdir(parents=True, exist_ok=True)
    for experiment in (size, features, piecewise, learners):
        if not names or experiment.__name__ in names:
            print(f"\n| {experiment.__name__} | pixels % | class average % | passes | seconds |")
            print("|---|---|---|---|---|")
            experiment(bench)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Bench(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])), sys.argv[4:])
