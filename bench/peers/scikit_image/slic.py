"""Times hades' SLIC and whole prediction against scikit-image's SLIC, on MSRC-21.

Usage: slic.py HADES BENCH_VISION DATA_FOLDER WORK_FOLDER

Both SLICs start from RGB in memory, run 10 iterations on one thread, aim at 300 superpixels with
compactness 15, and end with connected ones. The sides take turns, and each keeps its best round.
scikit-image gets the faster of 8-bit and float32 input.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.segmentation import slic

from bench.support.harness import print_figure, run

ROUNDS = 3
VOID = 255


def run_hades(program: str, model: Path, names: Path, pattern: str) -> dict[str, dict[str, float]]:
    output = subprocess.run(
        [program, f"--benchmark_filter={pattern}", "--benchmark_format=json"],
        env={**os.environ, "HADES_MODEL": str(model), "HADES_IMAGES": str(names)},
        capture_output=True,
        check=True,
    ).stdout
    return {result["name"]: result for result in json.loads(output)["benchmarks"]}


def run_skimage(images: Sequence[NDArray[np.generic]]) -> tuple[float, list[NDArray[np.int64]]]:
    """Milliseconds per image, and the superpixels."""
    start = time.perf_counter()
    found = [
        slic(image, n_segments=300, compactness=15, max_num_iter=10, start_label=0)
        for image in images
    ]
    return 1e3 * (time.perf_counter() - start) / len(images), found


def achievable(superpixels: list[NDArray[np.int64]], truths: list[NDArray[np.uint8]]) -> float:
    """The accuracy of giving each superpixel its best label."""
    best = labelled = 0
    for ids, truth in zip(superpixels, truths, strict=True):
        counts = np.zeros((ids.max() + 1, VOID + 1), dtype=np.int64)
        np.add.at(counts, (ids, truth), 1)
        best += counts[:, :VOID].max(axis=1).sum()
        labelled += counts[:, :VOID].sum()
    return float(best / labelled)


def train(hades: str, name: str, folder: Path, model: Path) -> None:
    trained = run(hades, "train", "segmentation", folder / "train.txt", "-o", model, "--json")
    print_figure(f"{name}, from image files to model", trained["wall_seconds"])
    print_figure(f"{name}, peak memory of that", trained["megabytes"], unit="MB")


def race(program: str, model: Path, names: Path) -> None:
    stems = names.read_text().split()
    images = [np.asarray(Image.open(names.parent / "images" / f"{stem}.jpg")) for stem in stems]
    truths = [np.asarray(Image.open(names.parent / "labels" / f"{stem}.png")) for stem in stems]
    as_floats = [image.astype(np.float32) / 255 for image in images]

    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(run_hades(program, model, names, "_of_list"))
        theirs += [run_skimage(images), run_skimage(as_floats)]
    peer_time, peer_found = min(theirs, key=lambda result: result[0])
    peer_count = np.mean([ids.max() + 1 for ids in peer_found])
    print(f"scikit-image: {peer_count:.0f} superpixels, {achievable(peer_found, truths):.2%}")
    quality = ours[0]["slic_of_list"]
    print(f"hades: {quality['superpixels']:.0f} superpixels, {quality['achievable']:.2%}")
    for job, name in (("SLIC", "slic_of_list"), ("A whole prediction", "prediction_of_list")):
        own = min(results[name]["real_time"] for results in ours) / len(stems)
        print_figure(f"{job}, per image", own / 1e3, "scikit-image's SLIC", peer_time / 1e3)
    for result in run_hades(program, model, names, "by_width").values():
        print_figure(
            f"A prediction, {result['megapixels']:g} megapixels", result["real_time"] / 1e3
        )


def main(hades: str, program: str, data: Path, work: Path) -> None:
    train(hades, "Weizmann horses", data / "weizmann-horses", work / "horses.model")
    train(hades, "MSRC-21", data / "msrc21", work / "msrc.model")
    race(program, work / "msrc.model", data / "msrc21" / "val.txt")
    subprocess.run(
        [program, "--benchmark_filter=odd_images"],
        env={**os.environ, "HADES_MODEL": str(work / "msrc.model")},
        check=True,
    )


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
