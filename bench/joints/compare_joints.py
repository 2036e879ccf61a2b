"""Prints a table of Graze beside Bullet on one thread: CPU time, and the widest gap in a joint.

Bullet takes more and more steps to one of Graze's, until its gaps are within the limit."""

import csv
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field

DT, STEPS, EVERY = 1 / 60, 180, 10
RADIUS, PITCH = 0.1, 0.25
LIMIT_MM = 5
SUBSTEPS = (1, 4, 16, 64)
WORLD = -1

Vector = tuple[float, ...]


def text(*numbers: float) -> str:
    return " ".join(map(str, numbers))


@dataclass
class Beads:
    masses: list[float] = field(default_factory=list)
    places: list[Vector] = field(default_factory=list)
    joints: list[tuple[int, int, Vector]] = field(default_factory=list)

    def add(self, mass: float, place: Vector, *neighbours: int) -> int:
        """Joins a new bead to each neighbour midway, or to the world at its side along x."""
        self.masses.append(mass)
        self.places.append(place)
        for other in neighbours:
            far = (place[0] - PITCH, *place[1:]) if other == WORLD else self.places[other]
            self.joints.append((other, len(self.places) - 1,
                                tuple((a + b) / 2 for a, b in zip(place, far))))
        return len(self.places) - 1

    def scene(self) -> str:
        beads = (f'<Node name="{i}"><RigidBody position="{text(*place)}" mass="{mass}"/>'
                 f'<SphereCollisionModel radius="{RADIUS}"/></Node>'
                 for i, (mass, place) in enumerate(zip(self.masses, self.places)))
        joints = (f'<BallJoint name="j{i}" body1="{"" if a == WORLD else f"@/{a}"}" body2="@/{b}" '
                  f'anchor="{text(*at)}"/>' for i, (a, b, at) in enumerate(self.joints))
        return "\n".join([f'<Node dt="{DT}"><CollisionPipeline/><RigidSolver sleep="0"/>',
                          "<Node><PlaneCollisionModel/></Node>", *beads, *joints, "</Node>"])

    def anchor(self, poses: list[Vector], bead: int, at: Vector) -> Vector:
        if bead == WORLD:
            return at
        arm = tuple(a - b for a, b in zip(at, self.places[bead]))
        axis, w = poses[bead][3:6], poses[bead][6]
        once = cross(axis, arm)
        return tuple(x + r + 2 * (w * a + b)
                     for x, r, a, b in zip(poses[bead], arm, once, cross(axis, once)))

    def gap_mm(self, poses: list[Vector]) -> float:
        """The poses are those of all the beads, frame after frame."""
        count = len(self.places)
        frames = (poses[first:first + count] for first in range(0, len(poses), count))
        gaps = [math.dist(self.anchor(frame, a, at), self.anchor(frame, b, at))
                for frame in frames for a, b, at in self.joints]
        return 1e3 * max(gaps) if all(map(math.isfinite, gaps)) else math.inf


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def chains(count: int, links: int, height: float, load: float) -> Beads:
    beads = Beads()
    for chain in range(count):
        last = WORLD
        for i in range(links):
            last = beads.add(load if i == links - 1 else 1, (PITCH * i, height, chain), last)
    return beads


def net(side: int) -> Beads:
    beads = Beads()
    for i in range(side):
        for k in range(side):
            beads.add(1, (PITCH * i, PITCH * side / 2, PITCH * k),
                      (i - 1) * side + k if i else WORLD, *([i * side + k - 1] if k else []))
    return beads


def run_graze(graze: str, beads: Beads) -> tuple[float, float]:
    """Its time includes the load."""
    with tempfile.NamedTemporaryFile("w", suffix=".scn") as file:
        print(beads.scene(), file=file, flush=True)
        command = [graze, "run", file.name, f"--steps={STEPS}", "--threads=1"]
        before = os.times().children_user
        subprocess.check_output(command)
        seconds = os.times().children_user - before
        with tempfile.NamedTemporaryFile("r") as table:
            subprocess.check_output([*command, f"--every={EVERY}", f"--states={table.name}"])
            with open(table.name) as rows:
                poses = [tuple(float(row[key]) for key in "x y z qx qy qz qw".split())
                         for row in csv.DictReader(rows)]
    return 1e3 * seconds / STEPS, beads.gap_mm(poses)


def run_bullet(driver: str, beads: Beads, substeps: int) -> tuple[float, float]:
    listing = [text(DT, STEPS, substeps, EVERY, RADIUS, len(beads.places)),
               *(text(mass, *place) for mass, place in zip(beads.masses, beads.places)),
               *(text(a, b, *at) for a, b, at in beads.joints)]
    output = subprocess.check_output([driver], input="\n".join(listing), text=True)
    *rows, seconds = output.splitlines()
    poses = [tuple(map(float, row.split())) for row in rows]
    return 1e3 * float(seconds) / STEPS, beads.gap_mm(poses)


def main(graze: str, driver: str) -> None:
    print("| Scene | Graze, ms a step | Gap, mm | Bullet's steps | Its ms | Its gap | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for title, beads in (("8 chains of 30, the last 100 times heavier", chains(8, 30, 9, 100)),
                         ("60 chains of 12 that hit the floor", chains(60, 12, 2, 1)),
                         ("net of 20 by 20", net(20))):
        ours, our_gap = run_graze(graze, beads)
        for substeps in SUBSTEPS:
            theirs, their_gap = run_bullet(driver, beads, substeps)
            if their_gap <= LIMIT_MM:
                break
        print(f"| {title} | {ours:.2f} | {our_gap:.2f} | {substeps} | {theirs:.1f} "
              f"| {their_gap:.1f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
