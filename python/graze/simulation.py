"""A loaded scene."""

import ctypes
import os
import time
from ctypes import byref, c_size_t, c_void_p

import numpy as np

from . import _library
from ._handle import Context, as_text, unsigned
from ._library import Records, address, encode, lib
from .joints import Event, Joint
from .queries import Queries
from .states import Bodies, State, find_state

CONTACT = np.dtype([("nodes", object, 2), ("models", "u4", 2), ("elements", "u4", 2),
                    ("position", "f8", 3), ("normal", "f8", 3), ("distance", "f8"),
                    ("force", "f8", 3)])

# Python sees Ctrl-C only between calls, so a long run is cut into calls of about this length.
_CALL_SECONDS = 0.05


class Simulation(Queries):
    """Made by `graze.load` or `graze.loads`. Calls from several threads take turns."""

    events: tuple[Event, ...] = ()  # Of the last `step`, once `record_events` has been called.

    def __init__(self, context: Context, path: bytes, xml: bytes | None = None) -> None:
        if xml is None:
            super().__init__(context, lib.graze_simulation_free, lib.graze_load_file, path)
        else:
            super().__init__(context, lib.graze_simulation_free, lib.graze_load_string, xml, path)

    def step(self, steps: int = 1) -> None:
        """Other Python threads run meanwhile."""
        self.events = ()
        self._advance(unsigned(steps, "a count of steps"))

    def _advance(self, left: int) -> None:
        at_once = 1
        while left:
            taken, start = min(left, at_once), time.monotonic()
            with self._lock:
                self._call(lib.graze_step, taken)
                self.events += tuple(map(self._event, range(self._get(lib.graze_event_count))))
            left -= taken
            at_once = 2 * taken if time.monotonic() - start < _CALL_SECONDS else (taken + 1) // 2

    @property
    def time(self) -> float:
        return float(self._get(lib.graze_time))

    @property
    def hash(self) -> int:
        """Over every position and velocity. The command line prints it as 16 hex digits."""
        return int(self._get(lib.graze_hash))

    def add(self, parent: str, xml: str) -> None:
        """Adds a fragment of scene under the node with this path."""
        self._call(lib.graze_add, encode(parent), encode(xml))

    def remove(self, node: str) -> None:
        """Removes a node, what is below it, and the joints that hold it."""
        self._call(lib.graze_remove, encode(node))

    def set(self, key: str, value: object) -> None:
        """Sets an attribute, by a key of `--set`."""
        self._call(lib.graze_set_attribute, encode(key), encode(as_text(value)))

    def save(self) -> bytes:
        """A checkpoint, with the bytes of one in a file."""
        checkpoint, size = c_void_p(), c_size_t()
        try:
            self._call(lib.graze_save, byref(checkpoint), byref(size))
            return bytes((ctypes.c_char * size.value).from_address(checkpoint.value or 0))
        finally:
            lib.graze_checkpoint_free(checkpoint)

    def restore(self, checkpoint: bytes) -> None:
        """Goes on from a checkpoint of the same scene, with the same bits."""
        data = np.frombuffer(checkpoint, np.uint8)
        self._call(lib.graze_restore, address(data), data.size)

    def state(self, node: str | int) -> State:
        """The first state in the node with this path, or the one with this number."""
        with self._lock:
            return State(self, find_state(self, node) if isinstance(node, str)
                         else unsigned(node, "a state's number"))

    def states(self) -> list[State]:
        """Every state. For many bodies, `bodies` is far quicker."""
        with self._lock:
            return [State(self, index) for index in range(self._get(lib.graze_state_count))
                    if self._get(lib.graze_state_exists, index)]

    def bodies(self, node: str = "/") -> Bodies:
        with self._lock:
            return Bodies(self, node)

    def contacts(self) -> Records:
        """Those of the last step. The normal leads from the first model to the second, and the
        force acts on the second."""
        with self._lock:
            read = np.empty(self._get(lib.graze_contact_count), _library.CONTACT)
            read["size"][:1] = read.itemsize
            self._call(lib.graze_read_contacts, address(read), len(read))
            return _named(read)

    def contact(self, index: int) -> np.void:
        """One row of `contacts`."""
        with self._lock:
            read = np.empty(1, _library.CONTACT)
            read["size"] = read.itemsize
            self._call(lib.graze_read_contact, unsigned(index, "a contact's number"), address(read))
            row: np.void = _named(read)[0]
            return row

    def joint(self, path: str) -> Joint:
        with self._lock:
            index = c_size_t()
            self._call(lib.graze_find_joint, encode(path), byref(index))
            return self._joint(index.value)

    def joints(self) -> list[Joint]:
        with self._lock:
            return [self._joint(index) for index in range(self._get(lib.graze_joint_count))
                    if self._get(lib.graze_joint_exists, index)]

    def record_events(self) -> None:
        """From now on each `step` fills `events`."""
        self._call(lib.graze_record_events)

    def _joint(self, index: int) -> Joint:
        read = _library.Joint(ctypes.sizeof(_library.Joint))
        self._call(lib.graze_read_joint, index, byref(read))
        (fx, fy, fz), (tx, ty, tz) = read.force, read.torque
        return Joint(os.fsdecode(read.path), bool(read.broken), read.position, read.speed,
                     read.effort, (fx, fy, fz), (tx, ty, tz))

    def _event(self, index: int) -> Event:
        read = _library.Event(ctypes.sizeof(_library.Event))
        self._call(lib.graze_read_event, index, byref(read))
        return Event(("begin", "end", "break")[read.kind], read.step, read.time,
                     os.fsdecode(read.paths[0]), os.fsdecode(read.paths[1]))


def _named(read: Records) -> Records:
    contacts = np.zeros(len(read), CONTACT)
    for name in CONTACT.names or ():
        contacts[name] = _library.texts_at(read[name]) if name == "nodes" else read[name]
    return contacts
