"""Prints a table of how `hades infer` does on UAI models with known answers.

Usage: uai_accuracy.py HADES FOLDER, where FOLDER holds the models and optima.tsv.
"""

import csv
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def infer(hades: str, model: Path, *options: str) -> Any:
    evidence = Path(f"{model}.evid")
    if evidence.exists():
        options += ("--evidence", str(evidence))
    return json.loads(subprocess.check_output([hades, "infer", model, "--json", *options]))


def marginal_error(marginals: list[list[float]], published: Path) -> float:
    """The mean over variables of the total variation distance."""
    tokens = iter(published.read_text().split()[2:])  # After "MAR" and the variable count.
    distances = []
    for row in marginals:
        truth = [float(next(tokens)) for _ in range(int(next(tokens)))]
        distances.append(sum(abs(a - b) for a, b in zip(row, truth, strict=True)) / 2)
    return statistics.mean(distances)


def cells(hades: str, model: Path, reference: dict[str, str]) -> list[str]:
    optimum = float(reference["reference_energy"])
    start = time.perf_counter()
    best = infer(hades, model)
    row = [
        model.stem,
        f"{best['energy'] - optimum:z.3f}",
        f"{optimum - best['lower_bound']:z.3f}",
        f"{time.perf_counter() - start:.2f}",
    ]
    for method in ("auto", "mean-field"):
        if reference["published_lnZ"] == "NA":
            row += ["", ""]
            continue
        answer = infer(hades, model, "--method", method, "--marginals")
        row.append(f"{answer['log_z'] - float(reference['published_lnZ']):+.3f}")
        error = marginal_error(answer["marginals"], Path(f"{model}.MAR"))
        row.append(f"{error:.3f}{'' if answer['converged'] else '*'}")
    return row


def main(hades: str, folder: str) -> None:
    print("| Model | Energy − optimum | Optimum − bound | Seconds ", end="")
    print("| BP: log Z | BP: marginals | Mean field: log Z | Mean field: marginals |")
    print("|---" * 8 + "|")
    with Path(folder, "optima.tsv").open() as table:
        for reference in csv.DictReader(table, delimiter="\t"):
            print("|", " | ".join(cells(hades, Path(folder, reference["file"]), reference)), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
