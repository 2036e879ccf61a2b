"""An attribute of a scene that is built in Python."""

import contextlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ._library import Floats
from .errors import lack, unknown

if TYPE_CHECKING:
    from .scene import Element

_INDEX_LISTS = re.compile(r"\w*[iI]ndices\d?|edges|triangles|quads|tetrahedra|hexahedra|group")


class Data:
    """One attribute. Its `value` may be read and set, before the scene is loaded and after."""

    __slots__ = "_owner", "_name"

    def __init__(self, owner: "Element", name: str) -> None:
        self._owner, self._name = owner, name

    @property
    def value(self) -> Any:
        return self._owner._read(self._name)

    @value.setter
    def value(self, value: object) -> None:
        self._owner._write(self._name, value)

    @property
    def linkpath(self) -> str:
        return f"{self._owner.linkpath}.{self._name}"

    def getLinkPath(self) -> str:
        return self.linkpath

    def array(self) -> Floats:
        return np.asarray(self.value)

    @contextlib.contextmanager
    def writeableArray(self) -> Iterator[Floats]:
        """A copy, which is written back at the end of the block."""
        copy = np.array(self.value)
        yield copy
        self.value = copy

    writeable = writeableArray

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.value, dtype)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value)

    def __getitem__(self, index: Any) -> Any:
        return self.value[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        with self.writeableArray() as array:
            array[index] = value

    def __call__(self, *_arguments: object, **_options: object) -> None:
        raise lack(f"Graze has no method {self._owner._tag}.{self._name}()")

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else unknown(f"Graze has no Data.{name}")


def parsed(name: str, value: object) -> Any:
    """Numbers that were given as a text or a list, as a number or a read-only array."""
    if isinstance(value, (bool, int, float)) or name == "name":
        return value
    try:
        numbers = np.array(value.split() if isinstance(value, str) else value,
                           int if _INDEX_LISTS.fullmatch(name) else float)
    except (TypeError, ValueError, OverflowError):
        return value
    numbers.flags.writeable = False  # Writing to it would change nothing, silently.
    return numbers.item() if isinstance(value, str) and numbers.size == 1 else numbers
