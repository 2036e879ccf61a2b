"""Generated concave parts, about 8 cm across, as OBJ text."""

import math

Point = tuple[float, float]


def turned(profile: list[Point], segments: int, closed: bool = False, teeth: int = 0) -> str:
    """Turns (radius, height) points about y. Teeth are cut into the widest of them."""
    widest = max(radius for radius, _ in profile)
    lines = []
    for radius, height in profile:
        for k in range(segments):
            in_gap = radius == widest and 2 * teeth * k // segments % 2
            reach, angle = radius * (0.8 if in_gap else 1), 2 * math.pi * k / segments
            x, z = reach * math.cos(angle), reach * math.sin(angle)
            lines.append(f"v {x:.9g} {height:.9g} {z:.9g}")
    for row in range(len(profile) - (not closed)):
        low, high = row * segments + 1, (row + 1) % len(profile) * segments + 1
        for k in range(segments):
            beside = (k + 1) % segments
            lines.append(f"f {low + k} {high + k} {high + beside} {low + beside}")
    return "\n".join(lines) + "\n"


def drawn(outline: list[Point], half_length: float) -> str:
    """Draws an anticlockwise outline out along z."""
    count = len(outline)
    lines = [f"v {x} {y} {z}" for z in (-half_length, half_length) for x, y in outline]
    lines += ["f " + " ".join(map(str, corners))
              for corners in (range(count, 0, -1), range(count + 1, 2 * count + 1))]
    for k in range(1, count + 1):
        lines.append(f"f {k} {k % count + 1} {count + k % count + 1} {count + k}")
    return "\n".join(lines) + "\n"


def gear(segments: int = 56) -> str:
    return turned([(0.04, -0.006), (0.04, 0.006), (0.012, 0.006), (0.012, -0.006)], segments,
                  closed=True, teeth=14)


def cup(segments: int = 20) -> str:
    return turned([(0, -0.035), (0.028, -0.035), (0.04, 0.035), (0.037, 0.035), (0.0255, -0.032),
                   (0, -0.032)], segments)


def ring(segments: int = 24, tube: float = 0.007) -> str:
    angles = (4 * math.pi * k / segments for k in range(segments // 2))
    return turned([(0.033 + tube * math.cos(angle), tube * math.sin(angle)) for angle in angles],
                  segments, closed=True)


def channel() -> str:
    return drawn([(-0.03, -0.015), (0.03, -0.015), (0.03, 0.015), (0.027, 0.015), (0.027, -0.012),
                  (-0.027, -0.012), (-0.027, 0.015), (-0.03, 0.015)], 0.025)


def wedges(text: str, segments: int, rows: list[int], span: int = 1) -> list[list[str]]:
    """Cuts some rows of a turned part into convex pieces of `span` segments: the points of each."""
    points = [line[2:] for line in text.splitlines() if line.startswith("v ")]
    return [[points[row * segments + (first + k) % segments] for row in rows
             for k in range(span + 1)] for first in range(0, segments, span)]


def pieces() -> dict[str, list[list[str]]]:
    """The turned parts as convex pieces that have the same surface."""
    return {"gear": wedges(gear(), 56, [0, 1, 2, 3]),
            "cup": wedges(cup(), 20, [1, 2, 3, 4]) + wedges(cup(), 20, [1, 4], 20),
            "ring": wedges(ring(), 24, list(range(12)))}
