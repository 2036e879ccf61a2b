"""A base for script tests: a scratch folder to work in, and the program to run there."""
import csv
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()
GRAZE = BUILD / "bin/graze"
SKIPPED = 77


class Workshop(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="graze-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def call(self, *words, code=0, **options):
        """Runs a command in the scratch folder, and requires this exit code."""
        done = subprocess.run([str(word) for word in words], cwd=self.folder, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, **options)
        self.assertEqual(done.returncode, code, f"{words}\n{done.stdout}\n{done.stderr}")
        return done

    def graze(self, *words, code=0):
        return self.call(GRAZE, *words, code=code, timeout=120)

    def rows(self, name):
        with (self.folder / name).open(newline="") as file:
            return list(csv.DictReader(file))


def main():
    """Exits with SKIPPED if any test was, so that ctest names the file."""
    result = unittest.main(argv=sys.argv[:1] + sys.argv[2:], exit=False).result
    for test, reason in result.skipped:
        print(f"skipped {test}: {reason}")
    if not result.wasSuccessful() or (result.skipped and os.environ.get("GRAZE_SKIP_NOTHING")):
        sys.exit(1)
    sys.exit(SKIPPED if result.skipped else 0)
