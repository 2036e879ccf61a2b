"""Seeded query files: pairs of convex shapes, two meshes at many poses, and scenes to ask."""

import math
import random
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

Point = tuple[float, float, float]

SIZE_COUNTS = {"sphere": 1, "box": 3, "capsule": 2, "cylinder": 2, "ellipsoid": 3}
KINDS = [*SIZE_COUNTS, "hull"]
TAGS = {"sphere": 'SphereCollisionModel radius="{}"', "box": 'OBBCollisionModel extents="{} {} {}"',
        "capsule": 'CapsuleCollisionModel radius="{}" halfLength="{}"',
        "cylinder": 'CylinderCollisionModel radius="{}" halfLength="{}"',
        "ellipsoid": 'EllipsoidCollisionModel radii="{} {} {}"'}
TURN = 2 * math.pi


def words(numbers: Iterable[float]) -> str:
    return " ".join(map(repr, numbers))


def on_sphere(dice: random.Random, dimension: int, radius: float) -> list[float]:
    vector = [dice.gauss(0, 1) for _ in range(dimension)]
    return [radius * x / math.hypot(*vector) for x in vector]


def pose(dice: random.Random, distance: float) -> str:
    return words(on_sphere(dice, 3, distance) + on_sphere(dice, 4, 1))


def shape(dice: random.Random, kind: str) -> str:
    if kind != "hull":
        return f"{kind} {words(dice.uniform(0.3, 0.6) for _ in range(SIZE_COUNTS[kind]))}"
    count = dice.randint(8, 32)
    return f"hull {count} " + " ".join(words(on_sphere(dice, 3, 0.6)) for _ in range(count))


def convex_pairs(nearest: float, farthest: float) -> list[str]:
    """Fifty of each pair of kinds, with their centres this far apart."""
    dice = random.Random(1)
    return [
        f"distance {shape(dice, a)} {pose(dice, 0)} "
        f"{shape(dice, b)} {pose(dice, dice.uniform(nearest, farthest))}"
        for _ in range(50) for a in KINDS for b in KINDS
    ]


def write_tube(path: Path, rings: int, sides: int, at: Callable[[float, float], Point]) -> None:
    """A closed surface, whose point at two angles is `at`."""
    lines = [f"v {words(at(TURN * i / rings, TURN * j / sides))}"
             for i in range(rings) for j in range(sides)]
    for i in range(rings):
        for j in range(sides):
            a, b, c, d = (1 + (i + di) % rings * sides + (j + dj) % sides
                          for di, dj in ((0, 0), (1, 0), (1, 1), (0, 1)))
            lines += [f"f {a} {b} {c}", f"f {a} {c} {d}"]
    path.write_text("\n".join(lines) + "\n")


def coil(along: float, around: float) -> Point:
    radius = 0.8 + 0.25 * math.cos(5 * along) + 0.12 * math.cos(around)
    height = 0.25 * math.sin(5 * along) + 0.12 * math.sin(around)
    return radius * math.cos(along), height, radius * math.sin(along)


def tyre(along: float, around: float) -> Point:
    thickness = 0.3 + 0.02 * math.sin(24 * along) * math.cos(6 * around)
    radius = 0.7 + thickness * math.cos(around)
    return radius * math.cos(along), thickness * math.sin(around), radius * math.sin(along)


def mesh_pairs(folder: Path, nearest: float, farthest: float) -> list[str]:
    """A coil of 19,200 triangles against a tyre of 23,040, whose files go in `folder`."""
    write_tube(folder / "coil.obj", 400, 24, coil)
    write_tube(folder / "tyre.obj", 192, 60, tyre)
    dice = random.Random(2)
    return ["mesh coil coil.obj", "mesh tyre tyre.obj"] + [
        f"meshes coil {pose(dice, 0)} tyre {pose(dice, dice.uniform(nearest, farthest))}"
        for _ in range(60)
    ]


class Asked(NamedTuple):
    """The same questions in the words of each program. Graze's are put to a scene of `nodes`."""

    ours: list[str]
    theirs: list[str]
    nodes: list[str] = []


def alike(lines: list[str]) -> Asked:
    return Asked(lines, lines)


def node(name: str, tag: str, placement: str) -> str:
    *center, turn = placement.split(" ", 3)
    return f'<Node name="{name}"><{tag} center="{" ".join(center)}" orientation="{turn}"/></Node>'


def mesh_clearances(folder: Path, nearest: float, farthest: float) -> Asked:
    """The distance between the coil and the tyre, which stay apart."""
    asked = Asked([], mesh_pairs(folder, 0, 0)[:2], [])
    dice = random.Random(3)
    for i in range(60):
        poses = {"coil": pose(dice, 0), "tyre": pose(dice, dice.uniform(nearest, farthest))}
        asked.nodes.extend(node(f"{name}{i}", f'TriangleCollisionModel filename="{name}.obj"', at)
                           for name, at in poses.items())
        asked.ours.append(f"between /coil{i} /tyre{i}")
        asked.theirs.append(f"clearance coil {poses['coil']} tyre {poses['tyre']}")
    return asked


def pose_checks(side: float) -> Asked:
    """Every shape that a shape overlaps at some pose, of 1,000 in a cube."""
    dice = random.Random(4)

    def placed() -> tuple[str, str]:
        where = [dice.uniform(0, side) for _ in range(3)] + on_sphere(dice, 4, 1)
        return shape(dice, dice.choice(list(TAGS))), words(where)

    obstacles = [placed() for _ in range(1000)]
    checks = ["overlap {} {}".format(*placed()) for _ in range(20_000)]
    return Asked(checks, [f"obstacle {solid} {at}" for solid, at in obstacles] + checks,
                 [node(f"n{i}", TAGS[solid.split()[0]].format(*solid.split()[1:]), at)
                  for i, (solid, at) in enumerate(obstacles)])
