"""hades-mpi under mpirun."""

import csv
import os
import random
import shutil
import signal
import sys
import time
import unittest
from pathlib import Path

from running import RELEASED, CommandTest, train, wait_until, write_sequences

OCR = Path(os.environ["HADES_DATA_DIR"]) / "ocr"


def on_ranks(ranks, command):
    launcher = [os.environ["MPIEXEC"], "-n", str(ranks)]
    return [*launcher, os.environ["HADES_MPI"], *command[1:]]


def rank_processes(launcher):
    children = Path(f"/proc/{launcher.pid}/task").glob("*/children")
    return sorted(int(pid) for file in children for pid in file.read_text().split())


def duals(trace):
    with open(trace) as rows:
        return [float(row["dual"]) for row in csv.DictReader(rows)]


class Ranks(CommandTest):
    def test_uneven_ranks_give_the_model_of_as_many_shards(self):
        for ranks in 1, 2, 4:
            together = self.succeed(on_ranks(ranks, train("--gap 0.001 --trace trace.csv")))
            self.assertEqual(together["termination"], "gap_reached")
            self.assertTrue(together["certified"])
            self.assertEqual(duals("trace.csv"), sorted(duals("trace.csv")))
            self.succeed(train(f"--gap 0.001 --shards {ranks}", "alone"))
            self.assert_same_file("model", "alone")

    def test_empty_ranks_reach_the_optimum_with_each_solver_that_has_a_bound(self):
        write_sequences("words.dat", 3)
        for solver in "bcfw", "cutting-plane", "lbfgs":
            options = f"--solver {solver} --lambda 1 --gap 1e-5"
            alone = self.succeed(train(options))
            together = self.succeed(on_ranks(4, train(options)))
            self.assertEqual(together["termination"], "gap_reached")
            self.assertAlmostEqual(together["primal"] / alone["primal"], 1, delta=2e-5)

    def test_an_error_on_one_rank_ends_all_with_one_message(self):
        self.refuse(on_ranks(2, train("--shards 3")), "cannot be dealt evenly", status=2)
        Path("state.rank2.a").mkdir()
        self.refuse(on_ranks(4, train("--checkpoint state")), "state.rank2.a: cannot write")
        self.assertFalse(Path("model").exists())

    def test_ranks_with_different_copies_are_refused(self):
        def refuse_change(name, change, data):
            shutil.rmtree("second", ignore_errors=True)
            shutil.copytree("first", "second")
            Path("second", name).write_bytes(change(Path("first", name).read_bytes()))
            launcher, _, _, *rank = on_ranks(1, train("", data=data))
            apart = [launcher, "-n", "1", "-wdir", "first", *rank]
            apart += [":", "-n", "1", "-wdir", "second", *rank]
            self.refuse(apart, f"{name}: the copy of rank 1 differs")
            self.assertFalse(Path("first/model").exists())

        def without_last_line(text):
            return b"".join(text.splitlines(keepends=True)[:-1])

        def reversed_lines(text):
            return b"".join(text.splitlines(keepends=True)[::-1])

        shutil.copytree(RELEASED, "first")
        for change in without_last_line, reversed_lines:
            refuse_change("items.txt", change, "multiclass items.txt")
            refuse_change("scenes/train.txt", change, "segmentation scenes/train.txt")
        refuse_change(
            "sequences.dat", lambda text: text.replace(b":2.69", b":-2.69"), "chain sequences.dat"
        )
        other = Path("first/scenes/labels/3.png").read_bytes()
        refuse_change("scenes/labels/0.png", lambda _: other, "segmentation scenes/train.txt")

    def test_a_pipe_is_refused(self):
        os.mkfifo("pipe")
        for data in "-", "pipe":
            command = on_ranks(2, train("", data=f"multiclass {data}"))
            self.refuse(command, "cannot share a pipe", status=2)

    def test_the_released_checkpoint_of_two_ranks_resumes(self):
        shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
        command = train("--checkpoint ranks.checkpoint --gap 0", data="chain sequences.dat")
        opened = self.succeed(on_ranks(2, [*command, "--max-passes", "0"]))
        self.assertEqual(opened["passes"], 3)
        self.assertGreaterEqual(opened["dual"], 0.436569)
        solved = self.succeed(on_ranks(2, [*command, "--max-passes", "2000"]))
        self.assertAlmostEqual(solved["primal"], 1.4836, delta=1e-4)

    def test_a_signal_to_one_rank_cancels_all(self):
        self.succeed(train("--max-passes 1"))
        shutil.copy("model", "old")
        launcher = self.start(on_ranks(2, train("--gap 0 --max-passes 1e9 --checkpoint state")))
        launcher.stderr.readline()  # The first line of progress.
        os.kill(rank_processes(launcher)[-1], signal.SIGTERM)
        self.assertEqual(self.summary(launcher, 143)["termination"], "stop_requested")
        self.assert_same_file("model", "old")
        self.assertTrue(Path("model.unfinished").exists())
        self.refuse(train("--checkpoint state"), "ranks '2', not '1'")

    def test_a_killed_rank_loses_nothing(self):
        options = "--gap 0 --max-passes 300"
        self.succeed(train(options + " --shards 2", "unbroken"))
        draw = random.Random(1)
        for victim in 0, 1, 1:
            state = Path("state")
            before = state.read_bytes() if state.exists() else b""
            command = train(options + " --checkpoint state --checkpoint-every 0")
            launcher = self.start(on_ranks(2, command))
            wait_until(lambda state=state, old=before: state.exists() and state.read_bytes() != old)
            time.sleep(draw.uniform(0, 0.01))
            os.kill(rank_processes(launcher)[victim], signal.SIGKILL)
            launcher.communicate(timeout=60)
            self.assertNotEqual(launcher.returncode, 0)
        self.succeed(on_ranks(2, train(options + " --checkpoint state")))
        self.assert_same_file("model", "unbroken")


class RealData(CommandTest):
    def setUp(self):
        super().setUp()
        os.symlink(OCR, "ocr")
        self.folds = "chain " + " ".join(f"ocr/fold{fold}.dat" for fold in range(1, 10))

    def test_the_ocr_optimum_is_reached(self):
        """Three other solvers put it in [3.971216, 3.971252]."""
        for ranks in 1, 2, 4:
            options = "--no-bias --lambda 0.01 --absolute-gap 1e-4 --trace trace.csv"
            result = self.succeed(on_ranks(ranks, train(options, data=self.folds)))
            self.assertTrue(result["certified"])
            self.assertLessEqual(result["primal"] - result["dual"], 1e-4)
            self.assertLessEqual(result["dual"], 3.971252)
            self.assertGreaterEqual(result["primal"], 3.971216)
            self.assertEqual(duals("trace.csv"), sorted(duals("trace.csv")))

    def test_the_ocr_likelihood_optimum_is_reached(self):
        options = f"--no-bias --solver lbfgs --lambda {2 / 6251} --gap 1e-7"
        result = self.succeed(on_ranks(2, train(options, data=self.folds)))
        self.assertAlmostEqual(result["primal"] * 6251, 19946.8041, delta=0.01)


if __name__ == "__main__":
    if "RealData" in sys.argv and not OCR.exists():
        sys.exit(77)
    unittest.main()
