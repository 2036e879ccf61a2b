"""Bounding volumes: fitting them round points, and testing whether two overlap."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._library import Floats, address, lib, rows
from .errors import Error, Message, OutOfMemory


class Sphere(NamedTuple):
    center: ArrayLike
    radius: float


class Aabb(NamedTuple):
    min: ArrayLike
    max: ArrayLike


class Obb(NamedTuple):
    center: ArrayLike
    orientation: ArrayLike  # x y z w
    extents: ArrayLike  # Half sizes.


class Obb2(NamedTuple):
    """A rectangle in the plane."""

    center: ArrayLike
    axis: ArrayLike  # The direction of its first side.
    extents: ArrayLike


class Ellipsoid(NamedTuple):
    center: ArrayLike
    orientation: ArrayLike
    radii: ArrayLike


Volume = TypeVar("Volume", Sphere, Aabb, Obb, Obb2, Ellipsoid)

# The lengths of each volume's fields, and its test.
_KINDS: dict[type, tuple[list[int], Callable[..., bool]]] = {
    Sphere: ([3, 1], lib.graze_spheres_overlap),
    Aabb: ([3, 3], lib.graze_aabbs_overlap),
    Obb: ([3, 4, 3], lib.graze_obbs_overlap),
    Obb2: ([2, 2, 2], lib.graze_obb2s_overlap),
    Ellipsoid: ([3, 4, 3], lib.graze_ellipsoids_overlap),
}


def _packed(volume: Any) -> Floats:
    return np.concatenate([np.asarray(field, np.float64).reshape(length)
                           for field, length in zip(volume, _KINDS[type(volume)][0])])


def _pose(pose: ArrayLike) -> Floats:
    return rows(pose, "a pose", 7).reshape(7).copy()


def _fit(kind: type, function: Callable[..., int], points: ArrayLike,
         *more: int | None) -> list[Any]:
    given, lengths = np.ascontiguousarray(rows(points, "points", 3)), _KINDS[kind][0]
    fitted = np.empty(sum(lengths))
    status = function(address(given), given.size // 3, *more, address(fitted))
    if status == 1:
        raise Error(Message("a fit needs points, numbers up to 1e50, and no zero quaternion"))
    if status:
        raise OutOfMemory(Message("out of memory"))
    return [part if len(part) > 1 else float(part[0])
            for part in np.split(fitted, np.cumsum(lengths)[:-1])]


def fit_centroid_sphere(points: ArrayLike) -> Sphere:
    return Sphere(*_fit(Sphere, lib.graze_fit_centroid_sphere, points))


def fit_smallest_sphere(points: ArrayLike) -> Sphere:
    return Sphere(*_fit(Sphere, lib.graze_fit_smallest_sphere, points))


def fit_aabb(points: ArrayLike, pose: ArrayLike | None = None) -> Aabb:
    """`pose`, x y z qx qy qz qw, places the points first."""
    placement = None if pose is None else _pose(pose)
    return Aabb(*_fit(Aabb, lib.graze_fit_aabb, points, address(placement)))


def fit_obb(points: ArrayLike) -> Obb:
    return Obb(*_fit(Obb, lib.graze_fit_obb, points))


def fit_ellipsoid(points: ArrayLike) -> Ellipsoid:
    return Ellipsoid(*_fit(Ellipsoid, lib.graze_fit_ellipsoid, points))


def refit_aabb(box: Aabb, pose: ArrayLike) -> Aabb:
    """The box round `box` placed at `pose`: looser than a new fit, but it needs no points."""
    numbers, placement = _packed(Aabb(*box)), _pose(pose)
    refitted = lib.graze_refit_aabb(address(numbers), address(placement))
    return Aabb(np.array(refitted.min), np.array(refitted.max))


def overlap(a: Volume, b: Volume) -> bool:
    """Of two volumes of one kind. Those that touch overlap."""
    if type(a) is not type(b) or type(a) not in _KINDS:
        raise TypeError(f"there is no test of a {type(a).__name__} against a {type(b).__name__}")
    first, second = _packed(a), _packed(b)
    return _KINDS[type(a)][1](address(first), address(second))
