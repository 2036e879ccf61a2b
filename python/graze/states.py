"""Reading, moving and pushing states."""

import ctypes
from ctypes import byref, c_size_t

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._handle import Handle, unsigned
from ._library import Floats, address, decode, encode, lib, rows, spread


class _Held:
    """The base of a view. It keeps the memory readable, whatever becomes of the simulation."""

    def __init__(self, hold: int, start: int, shape: tuple[int, int]) -> None:
        self._hold, self._release = hold, lib.graze_release_states
        self.__array_interface__ = {"version": 3, "typestr": np.dtype("f8").str, "shape": shape,
                                    "data": (start, True)}

    def __del__(self) -> None:
        self._release(self._hold)


def _values(given: ArrayLike | None, what: str, shape: tuple[int, ...]) -> Floats | None:
    """A copy, as the given array may be a view of what is being set."""
    return None if given is None else spread(rows(given, what, shape[-1]), shape).copy()


def find_state(simulation: Handle, node: str) -> int:
    index = c_size_t()
    simulation._call(lib.graze_find_state, encode(node), byref(index))
    return index.value


class State:
    """A RigidBody, or the points or frames of a MechanicalObject. It follows its node's path.

    `positions` and `velocities` are read-only views, which follow the simulation from step to step
    until anything is added or removed. Take them again then; an old one is stale, but safe to read.
    """

    def __init__(self, simulation: Handle, index: int) -> None:
        self._simulation, self._index = simulation, index
        self.node = decode(self._read_at(index).node)
        self._revision = simulation._get(lib.graze_revision)

    def __repr__(self) -> str:
        return f"<graze.State {self.node}>"

    def _read_at(self, index: int) -> _library.State:
        state = _library.State(size=ctypes.sizeof(_library.State))
        self._simulation._call(lib.graze_read_state, index, byref(state))
        return state

    @property
    def index(self) -> int:
        """Its number in the C interface."""
        with self._simulation._lock:
            revision = self._simulation._get(lib.graze_revision)
            if revision != self._revision and not self._has_its_number():
                self._index = find_state(self._simulation, self.node)
            self._revision = revision
            return self._index

    def _has_its_number(self) -> bool:
        return bool(self._simulation._get(lib.graze_state_exists, self._index)) and \
            decode(self._read_at(self._index).node) == self.node

    def _view(self, field: str, width: str) -> Floats:
        with self._simulation._lock:
            state = self._read_at(self.index)
            shape = state.count, getattr(state, width)
            if not state.count:
                return np.empty(shape)
            hold = self._simulation._get(lib.graze_hold_states)
            return np.asarray(_Held(hold, getattr(state, field), shape))

    @property
    def positions(self) -> Floats:
        """n x 3 for points; n x 7 (x y z qx qy qz qw) for a body or frames."""
        return self._view("positions", "position_width")

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self.set(positions=values)

    @property
    def velocities(self) -> Floats:
        """n x 3 for points; n x 6, with the spin in world axes, for a body or frames."""
        return self._view("velocities", "velocity_width")

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self.set(velocities=values)

    def set(self, positions: ArrayLike | None = None, velocities: ArrayLike | None = None,
            point: int | None = None) -> None:
        """Moves every point, or the one given, and wakes a body."""
        with self._simulation._lock:
            index = c_size_t(self.index)
            state = self._read_at(index.value)
            count = state.count if point is None else 1
            x = _values(positions, "positions", (count, state.position_width))
            v = _values(velocities, "velocities", (count, state.velocity_width))
            if point is None:
                self._simulation._call(lib.graze_set_states, byref(index), 1, address(x),
                                       address(v))
            else:
                self._simulation._call(lib.graze_set_state, index, unsigned(point, "a point"),
                                       address(x), address(v))

    def apply_force(self, force: ArrayLike, point: int | None = None) -> None:
        """Adds a force on every point, or on the one given, for the next step. On a body or a frame
        a torque may follow it."""
        with self._simulation._lock:
            index = c_size_t(self.index)
            state = self._read_at(index.value)
            forces = _forces(force, state.count if point is None else 1, state.velocity_width)
            if point is None:
                self._simulation._call(lib.graze_apply_forces, byref(index), 1, address(forces))
            else:
                self._simulation._call(lib.graze_apply_force, index, unsigned(point, "a point"),
                                       address(forces))


def _forces(given: ArrayLike, count: int, width: int) -> Floats:
    parts = rows(given, "a force", *sorted({3, width}))
    forces = np.zeros((count, width))
    forces[:, :parts.shape[-1]] = spread(parts, (count, parts.shape[-1]))
    return forces


class Bodies:
    """The RigidBodies that are now at or below a node, in document order, one to a row.

    Their arrays are read-only copies. Assign a whole one to change the simulation.
    """

    def __init__(self, simulation: Handle, node: str) -> None:
        self._simulation, self.node = simulation, node
        self._revision = simulation._get(lib.graze_revision)
        self._indices = self._list()

    def _list(self) -> NDArray[np.uintp]:
        with self._simulation._lock:
            indices = np.empty(self._simulation._get(lib.graze_state_count), np.uintp)
            count = c_size_t()
            self._simulation._call(lib.graze_list_bodies, encode(self.node), address(indices),
                                   len(indices), byref(count))
        indices = indices[:count.value].copy()
        indices.flags.writeable = False
        return indices

    @property
    def indices(self) -> NDArray[np.uintp]:
        """Their numbers, for `Simulation.state`."""
        with self._simulation._lock:
            revision = self._simulation._get(lib.graze_revision)
            if revision != self._revision:
                self._indices, self._revision = self._list(), revision
            return self._indices

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, row: int) -> State:
        with self._simulation._lock:
            return State(self._simulation, int(self.indices[row]))

    def _copy(self, width: int) -> Floats:
        with self._simulation._lock:
            indices = self.indices
            values = np.empty((len(indices), width))
            wanted = (address(values), None) if width == 7 else (None, address(values))
            self._simulation._call(lib.graze_get_states, address(indices), len(indices), *wanted)
        values.flags.writeable = False  # Writing to a copy would do nothing, silently.
        return values

    @property
    def positions(self) -> Floats:
        """n x 7"""
        return self._copy(7)

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self.set(positions=values)

    @property
    def velocities(self) -> Floats:
        """n x 6"""
        return self._copy(6)

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self.set(velocities=values)

    def set(self, positions: ArrayLike | None = None, velocities: ArrayLike | None = None) -> None:
        with self._simulation._lock:
            indices = self.indices
            x = _values(positions, "positions", (len(indices), 7))
            v = _values(velocities, "velocities", (len(indices), 6))
            self._simulation._call(lib.graze_set_states, address(indices), len(indices),
                                   address(x), address(v))

    def apply_force(self, force: ArrayLike) -> None:
        """Adds a force, and perhaps a torque after it, for the next step: to all, or one each."""
        with self._simulation._lock:
            indices = self.indices
            forces = _forces(force, len(indices), 6)
            self._simulation._call(lib.graze_apply_forces, address(indices), len(indices),
                                   address(forces))
