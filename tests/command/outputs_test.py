"""What the command's outputs may replace, and where else they can go."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from running import HADES, PATIENCE, RELEASED, CommandTest, train, write_sequences

REFUSAL = "cannot be an output"


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


class OutputTest(CommandTest):
    def run_line(self, line, status=0, **settings):
        """`line` is for the shell, with H for the command."""
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", f'H() {{ "{HADES}" "$@"; }}; {line}'],
            capture_output=True,
            timeout=PATIENCE,
            check=False,
            **settings,
        )
        self.assertEqual(done.returncode, status, f"{line}: {done.stderr}")
        return done

    def assert_refused(self, line, cause=REFUSAL, status=2):
        before = contents()
        self.assertIn(cause, self.run_line(line, status).stderr.decode())
        self.assertTrue(contents() == before, line)


class TextOutputs(OutputTest):
    def setUp(self):
        super().setUp()
        write_sequences("other.dat", 20, seed=1)
        self.succeed(train("--checkpoint state"))

    def test_a_file_of_another_sort_is_replaced_only_by_force(self):
        for line in (
            "H train chain -o victim words.dat",
            "H train chain words.dat -o new --trace victim",
            "H predict model words.dat -o victim",
            "H predict model words.dat -o tags --probabilities victim",
        ):
            for victim in "other.dat", "state", *(["model"] if "-o victim w" not in line else []):
                shutil.copy(victim, "victim")
                self.assert_refused(line)
                self.run_line(line + " --force")
                self.run_line(line)
            Path("victim").write_text("")
            self.run_line(line)

    def test_the_files_of_the_command_line_are_never_outputs(self):
        self.assert_refused("H train chain words.dat -o words.dat --force")
        self.assert_refused("H predict model words.dat -o model --force")
        self.assert_refused("H predict model words.dat -o - --probabilities /dev/stdout")

    def test_a_checkpoint_replaces_an_empty_file_or_by_force(self):
        Path("empty").touch()
        self.succeed(train("--checkpoint empty"))
        self.succeed(train("--checkpoint other.dat --force"))
        for path in "empty", "other.dat":
            self.assertGreater(
                self.succeed(train(f"--checkpoint {path} --max-passes 0"))["passes"], 0
            )

    def test_a_comparison_replaces_only_its_own_files(self):
        line = "H compare chain other.dat -o out --schedules flat --seeds 1 --max-passes 2"
        self.run_line(f"{line} && {line}")
        for name in "index.html", "flat-seed0.csv":
            Path("out", name).write_text("mine")
            self.assert_refused(line)
            self.run_line(line + " --force")

    def test_streams_stand_for_files(self):
        self.run_line("H predict model words.dat -o tags")
        tags = Path("tags").read_bytes()
        self.assertEqual(
            self.run_line("cat words.dat | H predict model - -o - --json").stdout, tags
        )
        self.run_line("echo kept >log; H predict model - -o /dev/stdout <words.dat >>log")
        self.assertEqual(Path("log").read_bytes(), b"kept\n" + tags)
        self.run_line("mkfifo pipe; cat pipe >piped & H predict model words.dat -o pipe; wait")
        self.assertEqual(Path("piped").read_bytes(), tags)
        piped = self.run_line("H train chain - --format svmhmm -o - --json <words.dat")
        self.assertTrue(piped.stdout == Path("model").read_bytes())
        self.assertIn("primal", json.loads(piped.stderr.splitlines()[-1]))
        self.run_line(
            "H train chain words.dat -o /dev/null --trace /dev/null --checkpoint /dev/null"
        )
        self.assertFalse(Path("-").exists())

    def test_a_target_that_cannot_be_written_is_found_before_the_data_is_read(self):
        for target in "x" * 300, "new/", "absent/model", "words.dat/model", "/dev/fd/77":
            self.assert_refused(f"H train chain absent.dat -o {target}", "cannot write", status=1)
        self.assert_refused("H train chain absent.dat -o new --checkpoint -", "regular file")
        self.assert_refused("H train chain absent.dat -o ''", "the path is empty")
        self.assert_refused("H predict model words.dat -o /dev/full", "cannot write", status=1)


class PictureOutputs(OutputTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASED / "scenes", "data")
        self.training = "segmentation data/train.txt --features colour"
        self.succeed(train("", data=self.training))

    def test_nothing_lands_among_images_or_labels(self):
        os.mkdir("new")
        shutil.copy("data/images/0.png", "new/other.png")
        os.symlink("data/labels", "alias")
        for data in "data/images", "data/images/0.png", "data/train.txt", "new", "new/other.png":
            for folder in "data/labels", "data/images", "alias":
                self.assert_refused(f"H predict model {data} -o {folder}")
        self.assert_refused("H predict model new -o new")
        self.assert_refused("H predict model new/other.png -o new")
        self.assert_refused("H predict model new -o out --probabilities data/classes.txt")
        self.assert_refused("H eval model data/train.txt --report data/labels/page.html")
        self.assert_refused(f"H train {self.training} -o data/images/model")
        self.run_line("H predict model new -o data/labels --force")

    def test_predictions_are_replaced_until_somebody_changes_them(self):
        line = "H predict model data/images -o out --overlays --probabilities out/all.json"
        self.run_line(f"{line} && {line}")
        report = "H eval model data/train.txt --report page.html"
        self.run_line(f"{report} && {report}")
        for name in "0.png", "overlays/1.jpg":
            with open(Path("out", name), "ab") as picture:
                picture.write(b"\0")
            self.assert_refused(line)
            self.run_line(line + " --force")

    def test_one_picture_may_go_to_a_stream(self):
        self.run_line("H predict model data/images/0.png -o out")
        piped = self.run_line("H predict model data/images/0.png -o -")
        self.assertTrue(piped.stdout == Path("out/0.png").read_bytes())
        self.assert_refused("H predict model data/images -o -", "need a folder")
        lines = self.run_line("H predict model data/images -o /dev/null --probabilities -").stdout
        self.assertEqual(len([json.loads(line) for line in lines.splitlines()]), 4)


if __name__ == "__main__":
    unittest.main()
