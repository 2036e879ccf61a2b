"""Counts how many of SOFA's examples with a collision pipeline end alike in SOFA and in Graze."""
import collections
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

STEPS = 25
SECONDS = 20  # For one run. A scene that SOFA needs longer for is left out.
SHARE_OF_TRAVEL = 0.02
SHARE_OF_SIZE = 0.005

Summary = list[list[float]]  # The centroid, and the two corners of the bounds.


def run(command: list[object], folders: list[Path]) -> subprocess.CompletedProcess[str] | None:
    environment = {**os.environ, "SOFA_DATA_PATH": ":".join(map(str, folders))}
    try:
        with tempfile.TemporaryDirectory() as scratch:  # SOFA's exporters write where they run.
            return subprocess.run([str(word) for word in command], capture_output=True, text=True,
                                  errors="replace", timeout=SECONDS, env=environment, cwd=scratch)
    except subprocess.TimeoutExpired:
        return None


def summarise(numbers: list[float]) -> Summary:
    axes = [numbers[axis::3] for axis in range(3)]
    return [[sum(axis) / len(axis) for axis in axes], [min(axis) for axis in axes],
            [max(axis) for axis in axes]]


def sofa_points(driver: Path, scene: Path, folders: list[Path],
                *seed: int) -> dict[str, list[float]] | None:
    """By node. None unless SOFA runs the scene without an error and stays finite."""
    done = run([driver, scene, STEPS, *seed], folders)
    if not done or done.returncode or "[ERROR]" in done.stdout + done.stderr:
        return None
    try:
        points: dict[str, list[float]] = json.loads(done.stdout.splitlines()[-1])["positions"]
    except ValueError:
        return None
    return points


def judge(graze: Path, scene: Path, folders: list[Path], sofa: dict[str, list[float]]) -> str:
    paths = [word for folder in folders for word in ("--path", folder)]
    done = run([graze, "run", scene, "--steps", STEPS, "--sample", f"0,{STEPS}", "--json", *paths],
               folders)
    if not done or done.returncode:
        return "refused" if done and done.returncode == 2 else "failed"
    first, last = (frame["states"] for frame in json.loads(done.stdout)["frames"])
    counts = collections.Counter(state["node"] for state in last)
    keys = ("centroid", "min", "max")
    for start, end in zip(first, last):
        # A node without a name, or with its sibling's, has no path that both programs share.
        numbers = sofa.get(end["node"]) if counts[end["node"]] == 1 else None
        if not numbers or any(node.startswith(end["node"] + "[") for node in counts):
            continue
        if len(numbers) != 3 * end["size"]:
            return "differs"
        theirs = summarise(numbers)
        travel = max(math.dist(start[key], point) for key, point in zip(keys, theirs))
        tolerance = max(SHARE_OF_TRAVEL * travel, SHARE_OF_SIZE * math.dist(*theirs[1:]), 1e-9)
        if any(math.dist(end[key], point) > tolerance for key, point in zip(keys, theirs)):
            return "differs"
    return "agrees"


def count_examples(tree: Path, driver: Path, graze: Path) -> None:
    folders = [tree / "share", tree / "examples"]
    verdicts: collections.Counter[str] = collections.Counter()
    for scene in sorted((tree / "examples").rglob("*.scn")):
        if b"<CollisionPipeline" not in scene.read_bytes():
            continue
        sofa = sofa_points(driver, scene, folders)
        if sofa is not None:
            verdict = judge(graze, scene, folders, sofa)
            verdicts[verdict] += 1
            print(f"{verdict:8} {scene.relative_to(tree)}", flush=True)
    print(f"\nOf {verdicts.total()} that SOFA runs cleanly for {STEPS} steps: "
          + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
