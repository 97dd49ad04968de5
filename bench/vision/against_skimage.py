"""Times hades' SLIC and whole prediction against scikit-image's SLIC, on the same images.

Usage: against_skimage.py BENCH_VISION MODEL LIST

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

ROUNDS = 3
VOID = 255


def run_hades(program: str, model: str, names: Path) -> dict[str, dict[str, float]]:
    output = subprocess.run(
        [program, "--benchmark_filter=_of_list", "--benchmark_format=json"],
        env={**os.environ, "HADES_MODEL": model, "HADES_IMAGES": str(names)},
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


def main() -> None:
    program, model, names = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    stems = names.read_text().split()
    images = [np.asarray(Image.open(names.parent / "images" / f"{stem}.jpg")) for stem in stems]
    truths = [np.asarray(Image.open(names.parent / "labels" / f"{stem}.png")) for stem in stems]
    as_floats = [image.astype(np.float32) / 255 for image in images]

    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(run_hades(program, model, names))
        theirs += [run_skimage(images), run_skimage(as_floats)]
    peer_time, peer_found = min(theirs, key=lambda result: result[0])
    peer_count = np.mean([ids.max() + 1 for ids in peer_found])
    print(
        f"scikit-image SLIC  {peer_time:6.2f} ms, {peer_count:.0f} superpixels, "
        f"achievable accuracy {achievable(peer_found, truths):.2%}"
    )
    slic_time, prediction_time = (
        min(results[name]["real_time"] for results in ours) / len(stems)
        for name in ("slic_of_list", "prediction_of_list")
    )
    quality = ours[0]["slic_of_list"]
    print(
        f"hades SLIC         {slic_time:6.2f} ms, {quality['superpixels']:.0f} superpixels, "
        f"achievable accuracy {quality['achievable']:.2%}: {peer_time / slic_time:.1f}x"
    )
    print(f"hades prediction   {prediction_time:6.2f} ms: {peer_time / prediction_time:.1f}x")


if __name__ == "__main__":
    main()
