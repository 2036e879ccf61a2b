"""The Python package of the build folder, for script tests."""
import os
import sys

from workshop import BUILD, Workshop

sys.path.insert(0, str(BUILD / "python"))
import graze  # noqa: E402

__all__ = ["PackageTest", "graze"]


class PackageTest(Workshop):
    def python(self, *words, code=0):
        environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
        return self.call(sys.executable, "-B", *words, code=code, env=environment, timeout=300)
