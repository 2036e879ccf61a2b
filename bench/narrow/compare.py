"""Prints Graze's and FCL's time for each workload, and how often their answers differ."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from workloads import Asked, alike, convex_pairs, mesh_clearances, mesh_pairs, pose_checks

RUNS = 3
SAME_DISTANCE = 1e-4  # The shapes are about 1 across.


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def ask_graze(graze: str, queries: Path, scene: Path) -> tuple[float, list[float]]:
    reply = json.loads(output_of(graze, "query", queries, "--scene", scene, "--threads", "1",
                                 "--json"))
    results = [result for result in reply["results"] if result]
    return reply["ns_per_query"], [
        each.get("distance", each.get("pairs", len(each.get("models", [])))) for each in results]


def ask_fcl(driver: str, queries: Path) -> tuple[float, list[float]]:
    nanoseconds, *answers = map(float, output_of(driver, queries).split())
    return nanoseconds, answers


def compare(name: str, graze: str, driver: str, folder: Path, asked: Asked) -> int:
    """Prints a row with the best of several alternating runs, and returns how many differ."""
    queries, peers, scene = folder / "graze.txt", folder / "fcl.txt", folder / "asked.scn"
    queries.write_text("\n".join(asked.ours) + "\n")
    peers.write_text("\n".join(asked.theirs) + "\n")
    scene.write_text("\n".join(["<Node>", *asked.nodes, "</Node>"]))
    runs = [(ask_graze(graze, queries, scene), ask_fcl(driver, peers)) for _ in range(RUNS)]
    ours, our_answers = min(run[0] for run in runs)
    theirs, their_answers = min(run[1] for run in runs)
    differ = sum(not abs(a - b) <= SAME_DISTANCE
                 for a, b in zip(our_answers, their_answers, strict=True))
    print(f"| {name} | {len(our_answers)} | {ours / 1e3:.2f} | {theirs / 1e3:.2f} "
          f"| {theirs / ours:.1f} | {differ} |", flush=True)
    return differ


def main(graze: str, driver: str) -> int:
    """Fails if an answer on meshes differs. FCL's on convex shapes are only approximate."""
    print("| Workload | Queries | Graze, µs | FCL, µs | Ratio | Answers that differ |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wrong_counts = 0
        for title, asked in (
            ("convex, apart", alike(convex_pairs(2.5, 4))),
            ("convex, near", alike(convex_pairs(0.9, 1.4))),
            ("convex, deep", alike(convex_pairs(0.1, 0.6))),
            ("meshes, grazing", alike(mesh_pairs(folder, 1.6, 2.1))),
            ("meshes, deep", alike(mesh_pairs(folder, 0, 1))),
            ("meshes, distance near", mesh_clearances(folder, 2.2, 2.5)),
            ("meshes, distance far", mesh_clearances(folder, 3, 6)),
            ("pose among 1,000, sparse", pose_checks(25)),
            ("pose among 1,000, dense", pose_checks(14)),
        ):
            differ = compare(title, graze, driver, folder, asked)
            wrong_counts += differ if title.startswith("meshes") else 0
    return 1 if wrong_counts else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
