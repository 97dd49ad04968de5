"""The benchmarks that `./dev bench` knows, in the order of the table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Group:
    """A command, and what it needs. Without any of that the group is skipped.

    In the command, {build} is the build folder, {hades} the command in it, {data} the folder of the
    data sets, {work} an empty folder, and `python` the interpreter that has the peers.
    """

    name: str
    command: str
    targets: str = ""  # CMake targets; like the next two, separated by spaces.
    data: str = ""
    modules: str = ""
    by_name_only: bool = False  # It has no rows in the table, so a whole run leaves it out.


def program(name: str, target: str, pattern: str, data: str = "", named: bool = False) -> Group:
    """The benchmarks of one Google Benchmark program whose names match the pattern."""
    command = f"{{build}}/bench/{target} '--benchmark_filter={pattern}'"
    return Group(name, command, target, data, by_name_only=named)


GROUPS = [
    program("gallery", "bench-gallery", "."),
    program("solver", "bench-solver", "^(ocr|msrc|threads)/"),
    program("adaptive", "bench-solver", "^adaptive/"),
    program("large-graphs", "bench-large-graphs", ".", data="msrc21"),
    program("multiclass", "bench-solver", "^multiclass/"),
    Group(
        "likelihood",
        "python -m bench.peers.crfsuite.training {hades} {data} {work}",
        targets="hades-cli",
        data="ocr conll2000",
        modules="pycrfsuite",
    ),
    Group(
        "tagging",
        "python -m bench.peers.crfsuite.tagging {build}/bench/bench-chain {data}/conll2000 {work}",
        targets="bench-chain",
        data="conll2000",
        modules="pycrfsuite",
    ),
    Group(
        "mpi",
        "python -m bench.experiments.distributed.ranks {build}/hades-mpi {data} {work}",
        targets="hades-mpi",
        data="msrc21 ocr",
    ),
    program("chain", "bench-chain", "step"),
    program("inference", "bench-inference", "."),
    program("connectivity", "bench-connectivity", "against_plain|subgraph"),
    Group(
        "vision",
        "python -m bench.peers.scikit_image.slic {hades} {build}/bench/bench-vision {data} {work}",
        targets="hades-cli bench-vision",
        data="msrc21 weizmann-horses",
        modules="skimage",
    ),
    Group(
        "compile", "python -m bench.peers.dlib.compile_time {work}", targets="bench-minimal-dlib"
    ),
    Group(
        "sweep",
        "python -m bench.experiments.sweep.command {hades} {work}",
        targets="hades-cli",
        modules="numpy pycrfsuite",
        by_name_only=True,
    ),
    program("sweep-graphs", "bench-sweep", ".", named=True),
    program("schedules", "bench-solver", "^schedules", named=True),
    program("connected-solvers", "bench-connectivity", "three_solvers|large_grid", named=True),
    Group(
        "shards",
        "python -m bench.experiments.distributed.rounds {hades} {data} {work}",
        targets="hades-cli",
        data="msrc21 ocr",
        by_name_only=True,
    ),
    Group(
        "thesis",
        "{build}/bench/bench-thesis {data}/msrc21 {work}",
        targets="bench-thesis",
        data="msrc21",
        by_name_only=True,
    ),
    Group(
        "tree-crf",
        "python -m bench.experiments.tree_crf {hades} {data}/msrc21 {work}",
        targets="hades-cli",
        data="msrc21",
        by_name_only=True,
    ),
]
