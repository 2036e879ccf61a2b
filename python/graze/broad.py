"""A broad phase on the caller's own boxes."""

from collections.abc import Iterable
from ctypes import byref, c_size_t, c_void_p

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._handle import Context, Handle, Path
from ._library import Floats, address, encode, lib, rows


def _rounded(corners: Floats, towards: float) -> NDArray[np.float32]:
    """Outwards, so that single precision loses no pair."""
    nearest = corners.astype(np.float32)
    inside = nearest > corners if towards < 0 else nearest < corners
    return np.where(inside, np.nextafter(nearest, np.float32(towards)), nearest)


class BroadPhase(Handle):
    """Keep one from frame to frame: most are quicker on boxes that have moved a little."""

    def __init__(self, name: str | None = None, *, threads: int = 0,
                 plugins: Path | Iterable[Path] = ()) -> None:
        super().__init__(Context(threads, plugins=plugins), lib.graze_broad_free,
                         lib.graze_broad_create,
                         None if name is None else encode(name))

    def find_pairs(self, low: ArrayLike, high: ArrayLike, *, ids: ArrayLike | None = None,
                   static: ArrayLike = False) -> NDArray[np.uint32]:
        """The ids of every two boxes that overlap and are not both static: n x 2, and sorted.
        Without `ids`, a box's id is its row."""
        corners = rows(low, "low", 3).reshape(-1, 3)
        boxes = np.empty(len(corners), _library.BOX)
        boxes["min"] = _rounded(corners, -np.inf)
        boxes["max"] = _rounded(rows(high, "high", 3).reshape(corners.shape), np.inf)
        boxes["id"] = np.arange(len(boxes)) if ids is None else ids
        if ids is not None and np.any(boxes["id"] != np.asarray(ids)):
            raise ValueError("an id must be a whole number that fits in 32 bits")
        boxes["flags"] = np.asarray(static, bool)
        pairs, count = c_void_p(), c_size_t()
        with self._lock:
            self._call(lib.graze_broad_find_pairs, address(boxes), len(boxes), byref(pairs),
                       byref(count))
            return _library.copy_pairs(pairs, count)
