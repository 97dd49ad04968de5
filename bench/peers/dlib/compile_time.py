"""Times compiling and linking examples/minimal.cpp, beside the same program on dlib.

usage: python -m bench.peers.dlib.compile_time WORK
"""

import shlex
import subprocess
import sys
from pathlib import Path

from bench.support.harness import print_figure, run

ROOT = Path(__file__).parents[3]
RUNS = 2


def build_seconds(source: str, flags: list[str], work: Path) -> float:
    (work / "main.cpp").write_text(source)
    command = ["g++", "-std=c++20", "-O2", "-DNDEBUG", work / "main.cpp", "-o", work / "main"]
    seconds = min(float(run(*command, *flags)["wall_seconds"]) for _ in range(RUNS))
    if "0.00666" not in subprocess.check_output([work / "main"], text=True):
        raise SystemExit("a program missed the optimum, which is 1/150")
    return seconds


def main(work: Path) -> None:
    eigen = shlex.split(subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True))
    flags = [f"-I{ROOT / 'include'}", *eigen]
    minimal = (ROOT / "examples/minimal.cpp").read_text()
    umbrella = minimal.replace("hades/learn/bcfw.hpp", "hades/hades.hpp")
    on_dlib = (ROOT / "bench/peers/dlib/minimal_dlib.cpp").read_text()
    peer = build_seconds(on_dlib, ["-ldlib", "-lopenblas"], work)
    job = "Compiling `minimal.cpp`"
    print_figure(job, build_seconds(minimal, flags, work), "dlib", peer)
    print_figure(f"{job} with `hades.hpp`", build_seconds(umbrella, flags, work), "dlib", peer)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
