"""Stacks and heaps of bodies, in a form that both engines can be given."""

import random
from dataclasses import dataclass

Vector = tuple[float, float, float]
DT = 1 / 60
CUBE = (0.5, 0.5, 0.5)


@dataclass(frozen=True)
class Body:
    shape: str
    mass: float  # 0 for a fixed one.
    position: Vector
    half: Vector

    def row(self) -> str:
        return " ".join(map(str, (self.shape, self.mass, *self.position, *self.half)))

    def node(self) -> str:
        at, half = (" ".join(map(str, vector)) for vector in (self.position, self.half))
        radius, height, _ = self.half
        model = {
            "box": f'OBBCollisionModel extents="{half}"',
            "sphere": f'SphereCollisionModel radius="{radius}"',
            "capsule": f'CapsuleCollisionModel radius="{radius}" halfLength="{height - radius}"',
        }[self.shape]
        if not self.mass:
            return f'<Node><{model} center="{at}"/></Node>'
        return f'<Node><RigidBody position="{at}" mass="{self.mass}"/><{model}/></Node>'


def scene(bodies: list[Body], sleep: bool = False) -> str:
    return "\n".join([f'<Node dt="{DT}"><CollisionPipeline/><RigidSolver sleep="{int(sleep)}"/>',
                      *(body.node() for body in bodies), "</Node>"])


def floor(half_width: float) -> Body:
    return Body("box", 0, (0, -1, 0), (half_width, 1, half_width))


def pyramid(rows: int) -> list[Body]:
    return [floor(rows), *(Body("box", 1, (i + (row - rows) / 2, row + 0.5, 0), CUBE)
                           for row in range(rows) for i in range(rows - row))]


def tower(height: int, top_mass: float) -> list[Body]:
    return [floor(50), *(Body("box", top_mass if i == height - 1 else 1, (0, i + 0.5, 0), CUBE)
                         for i in range(height))]


def heap(side: int, layers: int, shapes: tuple[str, ...], jitter: float) -> list[Body]:
    """A lattice of bodies that drops into a walled yard. Without jitter its columns stand."""
    halves = {"sphere": CUBE, "box": (0.4, 0.4, 0.4), "capsule": (0.3, 0.55, 0.3)}
    pitch, chance = 1.2, random.Random(1)
    edge = pitch * side / 2 + 1
    bodies = [floor(edge + 1)]
    for sign in (-1, 1):
        bodies += [Body("box", 0, (sign * edge, layers, 0), (1, layers, edge)),
                   Body("box", 0, (0, layers, sign * edge), (edge, layers, 1))]
    for i in range(side * side * layers):
        x, z = (pitch * (cell - (side - 1) / 2) + chance.uniform(-jitter, jitter)
                for cell in (i % side, i // side % side))
        shape = chance.choice(shapes)
        bodies.append(Body(shape, 1, (x, pitch * (i // side**2 + 0.5), z), halves[shape]))
    return bodies
