"""Looks through all of SOFA's examples for a result that differs in Graze with no warning."""
import collections
import csv
import tempfile
from pathlib import Path

from examples import STEPS, run, sofa_points

SAME = 1e-6  # Of the size of a scene.
SHAKES = 8
# Graze rounds differently in every operation, and a shake only once.
ROUNDING_ALLOWANCE = 100

Positions = dict[str, list[float]]  # By the path of each state's node.


def read_states(path: Path) -> Positions:
    positions: Positions = {}
    with path.open(newline="") as rows:
        for row in csv.DictReader(rows):
            positions.setdefault(row["node"], []).extend(float(row[axis]) for axis in "xyz")
    return positions


def graze_points(graze: Path, scene: Path, folders: list[Path]) -> tuple[Positions, bool] | None:
    """With whether it said that SOFA differs. None unless it runs the scene."""
    paths = [word for folder in folders for word in ("--path", folder)]
    with tempfile.TemporaryDirectory() as scratch:
        states = Path(scratch) / "states.csv"
        done = run([graze, "run", scene, "--steps", STEPS, "--states", states, *paths], folders)
        if not done or done.returncode:
            return None
        texts = [line.partition("warning:")[2] for line in done.stderr.splitlines()]
        return read_states(states), any(
            "SOFA" in text.replace("as in SOFA", "").replace("as SOFA would", "") for text in texts)


def largest_gap(ours: Positions, theirs: Positions, nodes: list[str]) -> float:
    if any(len(ours.get(node, [])) != len(theirs[node]) for node in nodes):
        return float("inf")
    return max((abs(a - b) for node in nodes for a, b in zip(ours[node], theirs[node])), default=0)


def judge(driver: Path, graze: Path, scene: Path, folders: list[Path]) -> tuple[str, float] | None:
    result = graze_points(graze, scene, folders)
    sofa = sofa_points(driver, scene, folders) if result else None
    if not result or not sofa:
        return None
    ours, warned = result
    # A node without a name, or with its sibling's, has no path that both programs share.
    twins = tuple(node.partition("[")[0] for node in ours if "[" in node)
    nodes = [node for node in ours if sofa.get(node) and not node.startswith(twins)]
    if not nodes:
        return None
    gap = largest_gap(ours, sofa, nodes)
    if gap <= SAME * max(abs(number) for node in nodes for number in sofa[node]):
        return "same", gap
    if warned:
        return "warned", gap
    for seed in range(SHAKES):
        shaken = sofa_points(driver, scene, folders, seed)
        if shaken and gap <= ROUNDING_ALLOWANCE * largest_gap(shaken, sofa, nodes):
            return "rounding", gap
    return "unexplained", gap


def explain_gaps(tree: Path, driver: Path, graze: Path) -> bool:
    folders = [tree / "share", tree / "examples"]
    verdicts: collections.Counter[str] = collections.Counter()
    for scene in sorted((tree / "examples").rglob("*.scn")):
        if judged := judge(driver, graze, scene, folders):
            verdict, gap = judged
            verdicts[verdict] += 1
            print(f"{verdict:11} {gap:.0e} {scene.relative_to(tree)}", flush=True)
    print(f"\nOf {verdicts.total()} that both run for {STEPS} steps: "
          + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return verdicts["same"] > 0 and not verdicts["unexplained"]
