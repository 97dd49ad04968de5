"""hades train --checkpoint, under signals and failed writes."""

import csv
import os
import random
import re
import resource
import shutil
import signal
import time
import unittest
from pathlib import Path

from running import HADES, RELEASED, CommandTest, train, wait_until, write_sequences

SOLVERS = [
    "--lambda 0.01 --gap 0 --max-passes 20",
    "--lambda 0.01 --gap 0 --max-passes 40 --shards 3",
    "--textbook --gap 0 --max-passes 2",
    "--solver cutting-plane --gap 0 --max-passes 100",
    "--solver subgradient --max-passes 20",
    "--solver perceptron --max-passes 20",
    "--solver lbfgs --gap 0 --max-passes 40 --lambda 0.001,0.1 --validation words.dat",
]
ALWAYS = " --checkpoint state --checkpoint-every 0"


class Checkpoints(CommandTest):
    def test_each_resume_after_a_kill_ends_in_the_same_bits(self):
        """Saving after every batch puts most kills inside a write."""
        draw = random.Random(1)
        for number, options in enumerate(SOLVERS):
            self.succeed(train(options, f"unbroken{number}"))
        kills = 0
        while kills < 50:
            number = kills % len(SOLVERS)
            Path("state").unlink(missing_ok=True)
            shutil.copy("unbroken0", "model")
            process = self.start(train(SOLVERS[number] + ALWAYS))
            wait_until(Path("state").exists)
            time.sleep(draw.uniform(0, 0.04))
            process.kill()
            process.communicate()
            kills += process.returncode == -signal.SIGKILL
            whole = [Path(f"unbroken{which}").read_bytes() for which in (0, number)]
            self.assertTrue(Path("model").read_bytes() in whole)
            self.succeed(train(SOLVERS[number] + " --checkpoint state"))
            self.assert_same_file("model", f"unbroken{number}")
            self.assertEqual(list(Path().glob(".*")), [])

    def stop(self, options, by, status, gap=0):
        """Signals a run that would not end, and returns its summary."""
        process = self.start(train(f"--gap {gap} --max-passes 1e9 {options}"))
        process.stderr.readline()  # The first line of progress.
        process.send_signal(by)
        stopped = self.summary(process, status)
        self.assertEqual(stopped["termination"], "stop_requested")
        return stopped

    def test_a_cancelled_run_keeps_the_old_model_and_resumes(self):
        for stop in signal.SIGINT, signal.SIGTERM:
            Path("state").unlink(missing_ok=True)
            self.succeed(train("--max-passes 1"))
            shutil.copy("model", "old")
            stopped = self.stop("--checkpoint state", stop, 128 + stop)
            self.assert_same_file("model", "old")
            self.assertEqual(stopped["model"], "model.unfinished")
            scores = self.succeed([HADES, "eval", "model.unfinished", "words.dat", "--json"])
            self.assertGreater(scores["accuracy"], 0.5)
            further = f"--gap 0 --max-passes {int(stopped['passes']) + 2}"
            resumed = self.succeed(train(further + " --checkpoint state"))
            self.assertGreater(resumed["train_seconds"], stopped["train_seconds"])
            self.succeed(train(further, "unbroken"))
            self.assert_same_file("model", "unbroken")

    def test_a_stopped_model_takes_a_free_place_or_one_that_it_is_asked_to(self):
        self.assertEqual(self.stop("", signal.SIGINT, 130)["model"], "model")
        self.succeed(train("--max-passes 1"))
        before = Path("model").read_bytes()
        self.assertEqual(self.stop("", signal.SIGUSR1, 0)["model"], "model")
        self.assertFalse(Path("model").read_bytes() == before)

    def test_a_list_of_lambdas_that_is_cut_short_says_so(self):
        """The first lambda is solved at once, and the second takes for ever."""
        lambdas = "--textbook --lambda 1000,1e-4,1e-5 --validation words.dat"
        cut = self.stop(lambdas, signal.SIGUSR1, 0, gap=1e-3)
        self.assertEqual(cut["unfinished_lambdas"], [1e-4, 1e-5])

    def test_a_checkpoint_in_use_is_refused(self):
        first = self.start(train("--gap 0 --max-passes 1e9 --checkpoint state"))
        first.stderr.readline()
        self.refuse(train("--checkpoint ./state", "second"), "in use by another run")
        first.kill()
        first.communicate()
        self.succeed(train("--checkpoint state", "second"))

    def test_options_that_are_left_out_take_the_values_of_the_checkpoint(self):
        for options in (
            "--lambda 0.3 --seed 08 --loss normalized --no-bias --cache-size 2 --schedule flat",
            "--textbook --shards 3 --beta 2 --sample-fraction 0.5 --scale none",
            "--solver lbfgs --l1 0.01 --lambda 0.1 --scale auto",
        ):
            Path("state").unlink(missing_ok=True)
            self.succeed(train(options + " --gap 0 --max-passes 3 --checkpoint state"))
            self.succeed(train("--gap 0 --max-passes 6 --checkpoint state"))
            self.succeed(train(options + " --gap 0 --max-passes 6", "unbroken"))
            self.assert_same_file("model", "unbroken")

    def test_a_failed_write_loses_nothing(self):
        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

        self.succeed(train("--gap 0 --max-passes 3 --checkpoint state"))
        before = {path: path.read_bytes() for path in Path().iterdir()}
        longer = "--gap 0 --max-passes 6"
        self.refuse(train(longer + ALWAYS), "state: cannot write", preexec_fn=fill_disk)
        self.refuse(train(longer), "model: cannot write", preexec_fn=fill_disk)
        self.assertTrue({path: path.read_bytes() for path in Path().iterdir()} == before)
        self.succeed(train(longer + " --checkpoint state"))
        self.succeed(train(longer, "unbroken"))
        self.assert_same_file("model", "unbroken")

    def test_another_run_is_refused_and_the_file_left_whole(self):
        self.succeed(train("--max-passes 2 --checkpoint state --cache-size 3"))
        shutil.copy("state", "copy")
        write_sequences("other.dat", 150, seed=1)
        for options, cause in {
            "--lambda 5": "', not '5'",
            "--scale none": "scale 'auto', not 'none'",
            "--cache-size 6": "cache size '3', not '6'",
            "--seed 3": "seed '0', not '3'",
            "--solver lbfgs": "solver 'bcfw', not 'lbfgs'",
            "--loss normalized": "loss 'hamming', not 'normalized'",
            "--schedule fixs=2": "schedule 'adaptive', not 'fixs=2'",
            "--shards 2": "shards '1', not '2'",
            "--textbook": "textbook mode 'off', not 'on'",
        }.items():
            self.refuse(train(options + " --checkpoint state"), cause)
        self.refuse(train("--checkpoint state", data="chain other.dat"), "other data")
        lines = Path("words.dat").read_text().splitlines(keepends=True)
        Path("other.dat").write_text("".join(lines[:-1]) + lines[-1].rstrip() + "00001\n")
        self.refuse(train("--checkpoint state", data="chain other.dat"), "other data")
        self.assert_same_file("state", "copy")

    def test_a_file_that_is_no_sound_checkpoint_is_left_whole(self):
        self.succeed(train("--max-passes 2 --checkpoint state", "old"))
        os.truncate("state", 300)
        Path("notes").write_text("not to be lost")
        for path, cause in (
            ("state", "damaged"),
            ("old", "kind is 'chain'"),
            ("notes", "not a hades"),
        ):
            before = Path(path).read_bytes()
            self.refuse(train(f"--checkpoint {path}"), cause)
            self.assertEqual(Path(path).read_bytes(), before)
        self.refuse(train("--checkpoint words.dat"), "cannot be an output", status=2)
        self.refuse(train("--checkpoint model"), "cannot be an output", status=2)
        self.refuse(train("--checkpoint missing/state"), "cannot write")

    def test_a_resumed_trace_has_the_earlier_rows(self):
        self.succeed(train("--gap 0 --max-passes 3 --checkpoint state --trace first.csv"))
        self.succeed(train("--gap 0 --max-passes 6 --checkpoint state --trace second.csv"))
        first, second = (
            Path(name).read_text().splitlines() for name in ("first.csv", "second.csv")
        )
        self.assertEqual(second[: len(first) - 1], first[:-1])
        self.assertEqual(second[-1].split(",")[1], "6")


class OldModels(CommandTest):
    def test_weights_carry_over_by_name(self):
        """The new data has another label first, other attribute numbers, and sparse storage."""
        words = Path("words.dat").read_text()
        Path("items").write_text(re.sub(r"qid:\d+ ", "", words))
        Path("sets").write_text(re.sub(r"(?m)^1 ", "1,2 ", Path("items").read_text()))
        rare = " ".join(f"{index}:1" for index in range(100, 200))
        for kind, data, first_line in (
            ("chain", "words.dat", f"-5 qid:999 {rare}\n"),
            ("multiclass", "items", f"-5 {rare}\n"),
            ("multilabel --label-pairs all", "sets", f"-5 {rare}\n"),
        ):
            Path("new.dat").write_text(first_line + Path(data).read_text())
            self.succeed(train("", "old", f"{kind} {data}"))
            self.succeed(train("--start-from old --max-passes 0", "new", f"{kind} new.dat"))
            for model in "old", "new":
                self.succeed([HADES, "predict", model, data, "-o", f"{model}.out", "--json"])
            self.assert_same_file("old.out", "new.out")

    def test_the_optimum_is_that_of_the_new_data(self):
        write_sequences("other.dat", 100, seed=1)
        self.succeed(train("", "old", "chain other.dat"))
        for solver in "bcfw", "lbfgs":
            options = f"--solver {solver} --gap 1e-4"
            cold = self.succeed(train(options))
            warm = self.succeed(train(options + " --start-from old"))
            self.assertTrue(warm["certified"])
            self.assertAlmostEqual(warm["primal"] / cold["primal"], 1, delta=2e-4)
        self.refuse(train("--start-from old --textbook"), "cannot start from weights", status=2)
        self.refuse(train("--start-from old --checkpoint state", "old"), "old: ", status=2)
        self.refuse(train("--start-from old", data="multiclass words.dat"), "kind is 'chain'")


class Fixtures(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASED, ".", dirs_exist_ok=True)

    def test_released_checkpoints_resume_under_their_command_lines(self):
        self.check_runs(of_images=False)

    @unittest.skipUnless("HADES_ROUNDS_AS_FIXTURES" in os.environ, "this build rounds differently")
    def test_released_segmentation_checkpoints_resume(self):
        self.check_runs(of_images=True)

    def check_runs(self, of_images):
        with open("runs.tsv") as table:
            for run in csv.DictReader(table, delimiter="\t"):
                if ("segmentation" in run["data"]) == of_images:
                    with self.subTest(run["checkpoint"]):
                        self.check_resumes(run)

    def check_resumes(self, run):
        def resume(limits):
            options = f"{run['options']} --checkpoint {run['checkpoint']} {limits}"
            result = self.succeed(train(options, data=run["data"]))
            self.assertEqual(result.get("scale", "none"), "none")
            return result

        opened = resume("--gap 0 --max-passes 0")
        self.assertEqual(opened["passes"], float(run["passes"]))
        for key in "lambda", "primal":
            self.assertAlmostEqual(opened[key] / float(run[key]), 1, delta=1e-5)
        further = resume("--gap 0 --max-passes 20")
        is_list = "," in run["options"]  # Then another lambda may become the best.
        if not is_list:
            self.assertGreaterEqual(further["passes"], 20)
            self.assertTrue("perceptron" in run["options"] or further["primal"] < opened["primal"])
        if run["dual"]:
            for result in [opened] if is_list else [opened, further]:
                self.assertGreaterEqual(result["dual"], float(run["dual"]) * (1 - 1e-6))
        if run["optimum"]:
            solved = resume("--gap 1e-5")
            for key in "primal", "dual":
                self.assertAlmostEqual(solved[key] / float(run["optimum"]), 1, delta=2e-5)

    def test_a_checkpoint_of_misread_data_is_refused(self):
        command = train("--checkpoint misread.checkpoint", data="chain numbered.conll")
        self.refuse(command, "hades 0.2.0, which made it, may have misread them")


if __name__ == "__main__":
    unittest.main()
