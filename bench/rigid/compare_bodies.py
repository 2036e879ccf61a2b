"""Prints two tables: Graze beside Bullet on one thread, and how Graze scales to large piles."""

import json
import math
import subprocess
import sys
import tempfile
from typing import Any

from piles import DT, Body, heap, pyramid, scene, tower

MIXED = ("sphere", "box", "capsule")
RUNS = 3


def run_graze(graze: str, xml: str, steps: int, threads: int = 1, *options: str) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".scn") as file:
        print(xml, file=file, flush=True)
        return json.loads(subprocess.check_output(
            [graze, "run", file.name, "--json", f"--steps={steps}", f"--threads={threads}",
             *options]))


def time_graze(graze: str, bodies: list[Body], steps: int) -> tuple[float, list[list[float]]]:
    summary = run_graze(graze, scene(bodies), steps)
    return summary["step_seconds"], [state["centroid"] for state in summary["frames"][-1]["states"]]


def time_bullet(driver: str, bodies: list[Body], steps: int) -> tuple[float, list[list[float]]]:
    listing = "\n".join([f"{DT} {steps}", *(body.row() for body in bodies)])
    seconds, *rows = subprocess.check_output([driver], input=listing, text=True).splitlines()
    return float(seconds), [[float(word) for word in row.split()]
                            for body, row in zip(bodies, rows, strict=True) if body.mass]


def drift_mm(bodies: list[Body], ends: list[list[float]]) -> str:
    starts = (body.position for body in bodies if body.mass)
    return f"{1e3 * max(math.dist(*both) for both in zip(starts, ends, strict=True)):.1f}"


def beside_bullet(graze: str, driver: str) -> None:
    print("| Scene | Graze, ms a step | Bullet | Ratio | Graze's drift, mm | Bullet's |")
    print("|---|---|---|---|---|---|")
    for title, bodies, steps, stands in (
        ("pyramid of 210 boxes", pyramid(20), 600, True),
        ("tower of 10, the top 100 times heavier", tower(10, 100), 600, True),
        ("heap of 3,240 mixed shapes", heap(18, 10, MIXED, 0.1), 200, False),
    ):
        runs = [(time_graze(graze, bodies, steps), time_bullet(driver, bodies, steps))
                for _ in range(RUNS)]
        (ours, our_ends), (theirs, their_ends) = (min(side) for side in zip(*runs))
        drifts = [drift_mm(bodies, ends) if stands else "" for ends in (our_ends, their_ends)]
        print(f"| {title} | {1e3 * ours / steps:.3f} | {1e3 * theirs / steps:.3f} "
              f"| {theirs / ours:.1f} | {drifts[0]} | {drifts[1]} |", flush=True)


def at_scale(graze: str) -> None:
    print("| Pile | Bodies | Threads | Load, s | ms a step | Contacts | Bytes a body |")
    print("|---|---|---|---|---|---|---|")
    steps = 100
    for title, shapes in (("balls", ("sphere",)), ("mixed shapes", MIXED)):
        for side, threads in ((32, 1), (100, 1), (100, 2)):
            count = side * side * 10
            run = run_graze(graze, scene(heap(side, 10, shapes, 0.1)), steps, threads)
            print(f"| {title} | {count:,} | {threads} | {run['load_seconds']:.2f} "
                  f"| {1e3 * run['step_seconds'] / steps:.1f} | {run['frames'][-1]['contacts']:,} "
                  f"| {run['peak_rss_mb'] * 2**20 / count:.0f} |", flush=True)


def asleep(graze: str) -> None:
    """The cost of the steps after the last body has fallen asleep, resumed from then."""
    xml, settled, more = scene(heap(183, 3, ("box",), 0), sleep=True), 100, 3000
    with tempfile.TemporaryDirectory() as folder:
        short = run_graze(graze, xml, settled, 1, f"--checkpoint={folder}/settled")
        long = run_graze(graze, xml, settled + more, 1, f"--resume={folder}/settled")
    if short["hash"] != long["hash"]:
        sys.exit("the boxes were not yet asleep")
    seconds = long["step_seconds"]
    print(f"| boxes, asleep | {183 * 183 * 3:,} | 1 | {short['load_seconds']:.2f} "
          f"| {1e3 * seconds / more:.1f} | {long['frames'][-1]['contacts']:,} | |")


def main(graze: str, driver: str, part: str) -> None:
    if part != "scale":
        beside_bullet(graze, driver)
        print()
    if part != "peer":
        at_scale(graze)
        asleep(graze)


if __name__ == "__main__":
    main(*sys.argv[1:])
