"""What a simulation tells of its joints and events."""

from dataclasses import dataclass

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Joint:
    """A joint as it was when it was read. A value with no meaning is NaN."""

    path: str
    broken: bool
    position: float
    speed: float
    effort: float
    force: Vector
    torque: Vector


@dataclass(frozen=True)
class Event:
    kind: str  # "begin" or "end" of two nodes' touch, or "break" of the joint `a`
    step: int
    time: float
    a: str
    b: str
