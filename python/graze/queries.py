"""Rays, sweeps, overlaps and distances. Arguments broadcast, and results keep their shape."""

import ctypes
import math
from collections.abc import Iterable
from ctypes import byref, c_char_p, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._handle import Handle
from ._library import NO_MODEL, Floats, Records, address, encode, lib, rows, spread
from .errors import Error, Message

Names = str | Iterable[str]


@dataclass(frozen=True, eq=False)
class Shape:
    """A convex shape that is not in the scene, or an array of them that differ in size."""

    kind: int
    sizes: Floats
    points: Floats | None = None


def _shape(kind: int, *sizes: ArrayLike) -> Shape:
    return Shape(kind, np.stack(np.broadcast_arrays(*sizes), axis=-1).astype(np.float64))


def sphere(radius: ArrayLike) -> Shape:
    return _shape(0, radius, 0, 0)


def box(half_extents: ArrayLike) -> Shape:
    return Shape(1, rows(half_extents, "half extents", 3))


def capsule(radius: ArrayLike, half_length: ArrayLike) -> Shape:
    """Along y."""
    return _shape(2, radius, half_length, 0)


def cylinder(radius: ArrayLike, half_length: ArrayLike) -> Shape:
    """Along y."""
    return _shape(3, radius, half_length, 0)


def ellipsoid(radii: ArrayLike) -> Shape:
    return Shape(4, rows(radii, "radii", 3))


def hull(points: ArrayLike) -> Shape:
    return Shape(5, np.zeros(3), rows(points, "points", 3).reshape(-1, 3).copy())


def _probes(shape: Shape, poses: ArrayLike, also: tuple[int, ...] = ()) -> Records:
    if not isinstance(shape, Shape):
        raise TypeError(f"a shape is one such as graze.sphere(0.5), not {shape!r}")
    placed = rows(poses, "poses", 3, 7)
    probes = np.zeros(np.broadcast_shapes(shape.sizes.shape[:-1], placed.shape[:-1], also),
                      _library.PROBE)
    probes["kind"], probes["sizes"] = shape.kind, shape.sizes
    probes["pose"][..., 6] = 1
    probes["pose"][..., :placed.shape[-1]] = placed
    if shape.points is not None:
        probes["points"], probes["point_count"] = address(shape.points), len(shape.points)
    return probes


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _c_texts(names: Iterable[str]) -> "ctypes.Array[c_char_p]":
    encoded = list(map(encode, names))
    return (c_char_p * len(encoded))(*encoded)


def _filter(layers: Names | None, only: Names | None, ignore: Names, hollow: bool) -> Any:
    if layers is None and only is None and isinstance(ignore, tuple) and not ignore and not hollow:
        return None
    wanted = b"" if layers is None else encode(" ".join(_listed(layers)))
    within = _c_texts(() if only is None else _listed(only))
    # To the library an empty list is no limit, but here it means that nothing is wanted.
    nothing = (only is not None and not within) or (layers is not None and not wanted.strip())
    outside = _c_texts(["/"] if nothing else _listed(ignore))
    return byref(_library.Filter(ctypes.sizeof(_library.Filter), bool(hollow), wanted, within,
                                 len(within), outside, len(outside)))


class _Answers:
    def __init__(self, simulation: "Queries") -> None:
        self._simulation, self._revision = simulation, simulation._get(lib.graze_revision)

    def __repr__(self) -> str:
        fields = (f"{name}={value}" for name, value in vars(self).items()
                  if not name.startswith("_") and name != "records")
        return f"{type(self).__name__}({', '.join(fields)})"

    def _nodes(self, models: ArrayLike) -> Any:
        with self._simulation._lock:
            if self._simulation._get(lib.graze_revision) != self._revision:
                raise Error(Message("the scene has been edited since this query",
                                    hint="read its nodes before the next edit or step"))
            return self._simulation.model_nodes(models)[()]


class Hits(_Answers):
    """The first hit of each ray or sweep. The fields are views of `records`."""

    def __init__(self, simulation: "Queries", records: Records) -> None:
        super().__init__(simulation)
        self.records = records
        self.fraction: Floats = records["fraction"][()]  # Of the vector; inf for a miss.
        self.position: Floats = records["position"]
        self.normal: Floats = records["normal"]
        self.model: NDArray[np.uint32] = records["model"][()]  # NO_MODEL for a miss.
        self.element: NDArray[np.uint32] = records["element"][()]

    @property
    def hit(self) -> NDArray[np.bool_]:
        return np.not_equal(self.model, NO_MODEL)

    @property
    def node(self) -> Any:
        """The paths, as an array of objects; None for a miss."""
        return self._nodes(self.model)


class Distances(_Answers):
    """The nearest points `a` and `b`, where b = a + distance * normal."""

    def __init__(self, simulation: "Queries", records: Records) -> None:
        super().__init__(simulation)
        self.records = records
        self.distance: Floats = records["distance"][()]  # Negative in overlap; inf if out of reach.
        self.a: Floats = records["a"]
        self.b: Floats = records["b"]
        self.normal: Floats = records["normal"]
        self.models: NDArray[np.uint32] = records["models"]  # Of a and of b.
        self.elements: NDArray[np.uint32] = records["elements"]
        self.model: NDArray[np.uint32] = self.models[..., 1][()]

    @property
    def nodes(self) -> Any:
        return self._nodes(self.models)

    @property
    def node(self) -> Any:
        """The path at `b`, as an array of objects; None if out of reach."""
        return self._nodes(self.model)


class Overlaps(_Answers):
    """A row for each `query` and each `model` that it overlaps. True if there is any."""

    def __init__(self, simulation: "Queries", pairs: NDArray[np.uint32],
                 shape: tuple[int, ...]) -> None:
        super().__init__(simulation)
        self.query, self.model = pairs[:, 0], pairs[:, 1]  # Queries are counted as if flat.
        self._shape = shape

    def __len__(self) -> int:
        return len(self.model)

    @property
    def hit(self) -> NDArray[np.bool_]:
        """For each query, whether it overlaps anything."""
        hit = np.zeros(self._shape, bool)
        hit.flat[self.query] = True
        whole: NDArray[np.bool_] = hit[()]
        return whole

    @property
    def node(self) -> Any:
        return self._nodes(self.model)


class Queries(Handle):
    """Each takes a filter. `layers` and `only` keep, and `ignore` drops, the models in these layers
    or at or below these nodes. With `hollow`, a closed mesh is only its surface.

    A pose is x y z, or x y z qx qy qz qw.
    """

    def model_nodes(self, models: ArrayLike | None = None) -> NDArray[np.object_]:
        """The node of each of these models, or of all; None for a number that is not in use."""
        with self._lock:
            wanted = np.arange(self._get(lib.graze_model_count)) if models is None else models
            numbers = np.array(wanted, np.uint32, order="C")
            pointers = np.empty(numbers.shape, np.uintp)
            self._call(lib.graze_model_nodes, address(numbers), numbers.size, address(pointers))
            return _library.texts_at(pointers)

    def _cast(self, function: Any, starts: NDArray[Any], vectors: Floats, filtered: Any) -> Hits:
        hits = np.empty(vectors.shape[:-1], _library.HIT)
        with self._lock:
            self._call(function, address(starts), address(vectors), hits.size, filtered,
                       address(hits))
            return Hits(self, hits)

    def cast_rays(self, origins: ArrayLike, vectors: ArrayLike, *, layers: Names | None = None,
                  only: Names | None = None, ignore: Names = ()) -> Hits:
        """The first hit of each segment from an origin along a vector."""
        starts, along = rows(origins, "origins", 3), rows(vectors, "vectors", 3)
        shape = np.broadcast_shapes(starts.shape, along.shape)
        return self._cast(lib.graze_cast_rays, spread(starts, shape), spread(along, shape),
                          _filter(layers, only, ignore, False))

    def sweep(self, shape: Shape, poses: ArrayLike, vectors: ArrayLike, *,
              layers: Names | None = None,
              only: Names | None = None, ignore: Names = (), hollow: bool = False) -> Hits:
        """The first touch of a shape that moves along a vector; at 0 if it starts in overlap."""
        along = rows(vectors, "vectors", 3)
        probes = _probes(shape, poses, along.shape[:-1])
        return self._cast(lib.graze_sweep, probes, spread(along, (*probes.shape, 3)),
                          _filter(layers, only, ignore, hollow))

    def _overlaps(self, function: Any, subjects: object, shape: tuple[int, ...],
                  filtered: Any) -> Overlaps:
        pairs, count = c_void_p(), c_size_t()
        with self._lock:
            self._call(function, subjects, math.prod(shape), filtered, byref(pairs), byref(count))
            return Overlaps(self, _library.copy_pairs(pairs, count), shape)

    def overlap(self, shape: Shape, poses: ArrayLike, *, layers: Names | None = None,
                only: Names | None = None, ignore: Names = (), hollow: bool = False) -> Overlaps:
        """The models that a shape overlaps at each pose."""
        probes = _probes(shape, poses)
        return self._overlaps(lib.graze_overlap, address(probes), probes.shape,
                              _filter(layers, only, ignore, hollow))

    def overlap_nodes(self, nodes: Names, *, layers: Names | None = None, only: Names | None = None,
                      ignore: Names = (), hollow: bool = False) -> Overlaps:
        """The other models that those at or below each node overlap."""
        paths = _c_texts(_listed(nodes))
        return self._overlaps(lib.graze_overlap_nodes, paths, () if isinstance(nodes, str)
                              else (len(paths),),
                              _filter(layers, only, ignore, hollow))

    def nearest(self, shape: Shape, poses: ArrayLike, *, reach: float = math.inf,
                layers: Names | None = None,
                only: Names | None = None, ignore: Names = (), hollow: bool = False) -> Distances:
        """The nearest model to a shape at each pose, no farther than `reach`."""
        probes = _probes(shape, poses)
        found = np.empty(probes.shape, _library.DISTANCE)
        with self._lock:
            self._call(lib.graze_nearest, address(probes), found.size, float(reach),
                       _filter(layers, only, ignore, hollow), address(found))
            return Distances(self, found)

    def between(self, first: Names, second: Names, *, reach: float = math.inf,
                layers: Names | None = None,
                only: Names | None = None, ignore: Names = (), hollow: bool = False) -> Distances:
        """The nearest models of two nodes. One that is above the other stands for the rest."""
        sides = np.broadcast_arrays(*(np.array(side if isinstance(side, str) else list(side),
                                               object)
                                      for side in (first, second)))
        found = np.empty(sides[0].shape, _library.DISTANCE)
        with self._lock:
            self._call(lib.graze_between, _c_texts(sides[0].flat), _c_texts(sides[1].flat),
                       found.size,
                       float(reach), _filter(layers, only, ignore, hollow), address(found))
            return Distances(self, found)
