"""What the tests of checkpoints and of MPI share: generated data, and running the command."""

import json
import os
import random
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

HADES = os.environ["HADES"]
RELEASED = Path(__file__).parents[1] / "fixtures/checkpoints"
PATIENCE = 120  # Seconds, after which a run counts as hung.


def write_sequences(path, count, seed=0):
    """SVMhmm sequences of four labels, whose features hint at the label."""
    draw = random.Random(seed)
    lines = []
    for sequence in range(1, count + 1):
        label = draw.randrange(4)
        for _ in range(draw.randint(1, 8)):
            label = (label + (draw.random() < 0.3)) % 4
            values = [draw.gauss(index % 4 == label, 1.5) for index in range(12)]
            features = " ".join(f"{index + 1}:{value:.2f}" for index, value in enumerate(values))
            lines.append(f"{label + 1} qid:{sequence} {features}\n")
    Path(path).write_text("".join(lines))


def wait_until(condition):
    for _ in range(PATIENCE * 1000):
        if condition():
            return
        time.sleep(0.001)
    raise TimeoutError


class CommandTest(unittest.TestCase):
    """Each test runs in a fresh folder that holds words.dat."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        write_sequences("words.dat", 150)

    def start(self, command, **settings):
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **settings
        )
        self.addCleanup(process.kill)
        return process

    def summary(self, process, status=0):
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, errors)
        return json.loads(output)

    def succeed(self, command):
        return self.summary(self.start(command))

    def refuse(self, command, cause, status=1, **settings):
        process = self.start(command, **settings)
        _, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, errors)
        messages = [line for line in errors.splitlines() if line.startswith("hades: ")]
        self.assertEqual(len(messages), 1, errors)
        self.assertIn(cause, messages[0])

    def assert_same_file(self, first, second):
        self.assertTrue(Path(first).read_bytes() == Path(second).read_bytes())


def train(options, model="model", data="chain words.dat"):
    return [HADES, "train", *data.split(), "-o", model, "--json", *options.split()]
