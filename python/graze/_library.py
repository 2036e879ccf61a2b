"""libgraze through ctypes, which releases the GIL in every call."""

import ctypes
import os
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Records = NDArray[np.void]

NO_MODEL = 0xFFFFFFFF


class Message(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("severity", c_uint32), ("file", c_char_p),
                ("line", c_uint64), ("text", c_char_p), ("hint", c_char_p)]


class State(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("count", c_uint32), ("position_width", c_uint32),
                ("velocity_width", c_uint32), ("node", c_char_p), ("positions", c_void_p),
                ("velocities", c_void_p)]


class Filter(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("hollow", c_uint32), ("layers", c_char_p),
                ("only", ctypes.POINTER(c_char_p)), ("only_count", c_size_t),
                ("ignored", ctypes.POINTER(c_char_p)), ("ignored_count", c_size_t)]


class Joint(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("broken", c_uint32), ("path", c_char_p),
                ("position", c_double), ("speed", c_double), ("effort", c_double),
                ("force", c_double * 3), ("torque", c_double * 3)]


class Event(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("kind", c_uint32), ("step", c_uint64), ("time", c_double),
                ("paths", c_char_p * 2)]


class Aabb(ctypes.Structure):
    _fields_ = [("min", c_double * 3), ("max", c_double * 3)]


def _record(*fields: tuple[Any, ...]) -> "np.dtype[np.void]":
    return np.dtype(list(fields), align=True)


CONTACT = _record(("size", "u4"), ("elements", "u4", 2), ("nodes", np.uintp, 2),
                  ("position", "f8", 3), ("normal", "f8", 3), ("distance", "f8"),
                  ("force", "f8", 3), ("models", "u4", 2))
PROBE = _record(("kind", "u4"), ("point_count", "u4"), ("points", np.uintp), ("sizes", "f8", 3),
                ("pose", "f8", 7))
HIT = _record(("fraction", "f8"), ("position", "f8", 3), ("normal", "f8", 3), ("model", "u4"),
              ("element", "u4"))
DISTANCE = _record(("distance", "f8"), ("a", "f8", 3), ("b", "f8", 3), ("normal", "f8", 3),
                   ("models", "u4", 2), ("elements", "u4", 2))
BOX = _record(("min", "f4", 3), ("id", "u4"), ("max", "f4", 3), ("flags", "u4"))

MessageCallback = ctypes.CFUNCTYPE(None, c_void_p, ctypes.POINTER(Message))

_STATUS, _POINTER, _TEXT, _SIZE = ctypes.c_int32, c_void_p, c_char_p, c_size_t

# The result and then the parameters of each function, by its name after "graze_".
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (_TEXT,),
    "context_create": (_STATUS, _POINTER),
    "context_free": (None, _POINTER),
    "context_on_message": (None, _POINTER, MessageCallback, _POINTER),
    "context_set_threads": (_STATUS, _POINTER, c_uint32),
    "context_add_path": (_STATUS, _POINTER, _TEXT),
    "context_load_plugin": (_STATUS, _POINTER, _TEXT),
    "context_set_broad_phase": (_STATUS, _POINTER, _TEXT),
    "context_override": (_STATUS, _POINTER, _TEXT, _TEXT),
    "load_file": (_STATUS, _POINTER, _TEXT, _POINTER),
    "load_string": (_STATUS, _POINTER, _TEXT, _TEXT, _POINTER),
    "simulation_free": (None, _POINTER),
    "step": (_STATUS, _POINTER, c_uint64),
    "time": (c_double, _POINTER),
    "hash": (c_uint64, _POINTER),
    "revision": (c_uint64, _POINTER),
    "add": (_STATUS, _POINTER, _TEXT, _TEXT),
    "remove": (_STATUS, _POINTER, _TEXT),
    "set_attribute": (_STATUS, _POINTER, _TEXT, _TEXT),
    "save": (_STATUS, _POINTER, _POINTER, _POINTER),
    "restore": (_STATUS, _POINTER, _POINTER, _SIZE),
    "checkpoint_free": (None, _POINTER),
    "state_count": (_SIZE, _POINTER),
    "state_exists": (c_int, _POINTER, _SIZE),
    "find_state": (_STATUS, _POINTER, _TEXT, _POINTER),
    "read_state": (_STATUS, _POINTER, _SIZE, _POINTER),
    "set_state": (_STATUS, _POINTER, _SIZE, _SIZE, _POINTER, _POINTER),
    "apply_force": (_STATUS, _POINTER, _SIZE, _SIZE, _POINTER),
    "list_bodies": (_STATUS, _POINTER, _TEXT, _POINTER, _SIZE, _POINTER),
    "get_states": (_STATUS, _POINTER, _POINTER, _SIZE, _POINTER, _POINTER),
    "set_states": (_STATUS, _POINTER, _POINTER, _SIZE, _POINTER, _POINTER),
    "apply_forces": (_STATUS, _POINTER, _POINTER, _SIZE, _POINTER),
    "hold_states": (_POINTER, _POINTER),
    "release_states": (None, _POINTER),
    "contact_count": (_SIZE, _POINTER),
    "read_contact": (_STATUS, _POINTER, _SIZE, _POINTER),
    "read_contacts": (_STATUS, _POINTER, _POINTER, _SIZE),
    "joint_count": (_SIZE, _POINTER),
    "joint_exists": (c_int, _POINTER, _SIZE),
    "find_joint": (_STATUS, _POINTER, _TEXT, _POINTER),
    "read_joint": (_STATUS, _POINTER, _SIZE, _POINTER),
    "record_events": (_STATUS, _POINTER),
    "event_count": (_SIZE, _POINTER),
    "read_event": (_STATUS, _POINTER, _SIZE, _POINTER),
    "model_count": (_SIZE, _POINTER),
    "model_nodes": (_STATUS, _POINTER, _POINTER, _SIZE, _POINTER),
    "cast_rays": (_STATUS, _POINTER, _POINTER, _POINTER, _SIZE, _POINTER, _POINTER),
    "sweep": (_STATUS, _POINTER, _POINTER, _POINTER, _SIZE, _POINTER, _POINTER),
    "overlap": (_STATUS, _POINTER, _POINTER, _SIZE, _POINTER, _POINTER, _POINTER),
    "overlap_nodes": (_STATUS, _POINTER, _POINTER, _SIZE, _POINTER, _POINTER, _POINTER),
    "nearest": (_STATUS, _POINTER, _POINTER, _SIZE, c_double, _POINTER, _POINTER),
    "between": (_STATUS, _POINTER, _POINTER, _POINTER, _SIZE, c_double, _POINTER, _POINTER),
    "broad_create": (_STATUS, _POINTER, _TEXT, _POINTER),
    "broad_free": (None, _POINTER),
    "broad_find_pairs": (_STATUS, _POINTER, _POINTER, _SIZE, _POINTER, _POINTER),
    "fit_centroid_sphere": (_STATUS, _POINTER, _SIZE, _POINTER),
    "fit_smallest_sphere": (_STATUS, _POINTER, _SIZE, _POINTER),
    "fit_aabb": (_STATUS, _POINTER, _SIZE, _POINTER, _POINTER),
    "fit_obb": (_STATUS, _POINTER, _SIZE, _POINTER),
    "fit_ellipsoid": (_STATUS, _POINTER, _SIZE, _POINTER),
    "refit_aabb": (Aabb, _POINTER, _POINTER),
    "spheres_overlap": (c_bool, _POINTER, _POINTER),
    "aabbs_overlap": (c_bool, _POINTER, _POINTER),
    "obbs_overlap": (c_bool, _POINTER, _POINTER),
    "obb2s_overlap": (c_bool, _POINTER, _POINTER),
    "ellipsoids_overlap": (c_bool, _POINTER, _POINTER),
}


def _find_prefix() -> str | None:
    """That of a wheel, of a build folder or of an install. Links are not followed."""
    package = os.path.dirname(os.path.abspath(__file__))
    for relative in "_native", "../..", "../../../..":
        prefix = os.path.normpath(os.path.join(package, relative))
        if os.path.exists(os.path.join(prefix, "lib/libgraze.so.0")):
            return prefix
    return None


PREFIX = _find_prefix()


def _open() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(f"{PREFIX}/lib/libgraze.so.0" if PREFIX else "libgraze.so.0")
        for name, (result, *parameters) in SIGNATURES.items():
            function = getattr(library, f"graze_{name}")
            function.restype, function.argtypes = result, parameters
    except (OSError, AttributeError) as error:
        raise ImportError(f"Graze's library is missing or of another version: {error}. "
                          "In a checkout, build it and set PYTHONPATH=build/python") from None
    return library


lib = _open()


def address(array: "NDArray[Any] | None") -> int | None:
    """The caller keeps the array alive for as long as this is used."""
    return None if array is None else array.ctypes.data


def encode(text: "str | os.PathLike[str]") -> bytes:
    encoded = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise ValueError("a text for Graze cannot hold a zero character")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def texts_at(pointers: NDArray[np.uintp]) -> NDArray[np.object_]:
    """The texts that C pointers lead to, with None for a null one. Each is read once."""
    distinct, places = np.unique(pointers.ravel(), return_inverse=True)
    present = np.ascontiguousarray(distinct[distinct != 0])
    texts = np.empty(len(distinct), object)
    if len(present):
        read = ctypes.cast(present.ctypes.data, ctypes.POINTER(c_char_p))[:len(present)]
        texts[distinct != 0] = decode(b"\0".join(read)).split("\0")
    return texts[places].reshape(pointers.shape)


def copy_pairs(pairs: c_void_p, count: c_size_t) -> NDArray[np.uint32]:
    copy = np.empty((count.value, 2), np.uint32)
    ctypes.memmove(copy.ctypes.data, pairs, copy.nbytes)
    return copy


def rows(values: ArrayLike, what: str, *widths: int) -> Floats:
    """As an array whose last axis has one of these lengths."""
    array = np.asarray(values, np.float64)
    if array.shape == (0,):
        return array.reshape(0, widths[0])
    if not array.ndim or array.shape[-1] not in widths:
        raise ValueError(f"{what} must have {' or '.join(map(str, widths))} numbers along the "
                         f"last axis, but the shape is {array.shape}")
    return array


def spread(array: Floats, shape: tuple[int, ...]) -> Floats:
    """Broadcast to this shape, and laid out as C reads it. It is copied only if need be."""
    if array.shape != shape:
        try:
            array = np.broadcast_to(array, shape)
        except ValueError:
            raise ValueError(f"an array of shape {array.shape} does not fit {shape}") from None
    return array if array.flags.carray else np.require(array, requirements=("C", "A"))
