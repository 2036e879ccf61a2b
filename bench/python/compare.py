"""Times a step and a million rays from Python, and from C with the clock inside the C function."""

import ctypes
import sys
import time
from collections.abc import Callable

import numpy as np

import graze

RUNS = 5
PILE = """<Node><CollisionPipeline/><RigidSolver sleep="0"/><PlaneCollisionModel/>
<Repeat index="i" count="10000"><Node>
  <RigidBody position="{i % 50} {0.4 + 0.8 * floor(i / 2500)} {floor(i / 50) % 50}"/>
  <OBBCollisionModel extents="0.4 0.4 0.4"/>
</Node></Repeat></Node>"""


def timed(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def compare(name: str, in_python: Callable[[], object], in_c: Callable[[], float]) -> None:
    ours, theirs = np.min([(timed(in_python), in_c()) for _ in range(RUNS)], axis=0)
    assert theirs > 0
    print(f"| {name} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} | {ours / theirs:.2f} |")


def main(library: str) -> None:
    c = ctypes.CDLL(library)
    c.time_step.restype = c.time_rays.restype = ctypes.c_double
    sim = graze.loads(PILE, threads=1)
    sim.step(5)
    dice = np.random.default_rng(1)
    origins = dice.uniform([0, 4, 0], [50, 9, 50], (10 ** 6, 3))
    vectors = dice.normal([0, -9, 0], 9, origins.shape)
    arrays = origins.ctypes, vectors.ctypes, ctypes.c_size_t(len(origins))
    print("| Job | Python, ms | C, ms | Ratio |\n|---|--:|--:|--:|")
    compare("a step of 10,000 boxes", sim.step, lambda: float(c.time_step(sim._pointer)))
    compare("a million rays at them", lambda: sim.cast_rays(origins, vectors).fraction,
            lambda: float(c.time_rays(sim._pointer, *arrays)))


if __name__ == "__main__":
    main(sys.argv[1])
