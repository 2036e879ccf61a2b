"""Prints Graze's and FCL's time for each workload, and how often their answers differ."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from workloads import convex_pairs, mesh_pairs

RUNS = 3
SAME_DISTANCE = 1e-4  # The shapes are about 1 across.


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def ask_graze(graze: str, queries: Path) -> tuple[float, list[float]]:
    reply = json.loads(output_of(graze, "query", queries, "--json"))
    results = [result for result in reply["results"] if result]
    return reply["ns_per_query"], [each.get("distance", each.get("pairs")) for each in results]


def ask_fcl(driver: str, queries: Path) -> tuple[float, list[float]]:
    nanoseconds, *answers = map(float, output_of(driver, queries).split())
    return nanoseconds, answers


def compare(name: str, graze: str, driver: str, queries: Path) -> int:
    """Prints a row with the best of several alternating runs, and returns how many differ."""
    runs = [(ask_graze(graze, queries), ask_fcl(driver, queries)) for _ in range(RUNS)]
    ours, our_answers = min(run[0] for run in runs)
    theirs, their_answers = min(run[1] for run in runs)
    differ = sum(not abs(a - b) <= SAME_DISTANCE
                 for a, b in zip(our_answers, their_answers, strict=True))
    print(f"| {name} | {len(our_answers)} | {ours / 1e3:.2f} | {theirs / 1e3:.2f} "
          f"| {theirs / ours:.1f} | {differ} |", flush=True)
    return differ


def main(graze: str, driver: str) -> int:
    """Fails if a count of triangle pairs differs. FCL's distances are only approximate."""
    print("| Workload | Queries | Graze, µs | FCL, µs | Ratio | Answers that differ |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        queries = folder / "queries.txt"
        wrong_counts = 0
        for title, lines in (
            ("convex, apart", convex_pairs(2.5, 4)),
            ("convex, near", convex_pairs(0.9, 1.4)),
            ("convex, deep", convex_pairs(0.1, 0.6)),
            ("meshes, grazing", mesh_pairs(folder, 1.6, 2.1)),
            ("meshes, deep", mesh_pairs(folder, 0, 1)),
        ):
            queries.write_text("\n".join(lines) + "\n")
            differ = compare(title, graze, driver, queries)
            wrong_counts += differ if title.startswith("meshes") else 0
    return 1 if wrong_counts else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
