"""An object of the library, with the context that it was made from."""

import operator
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from ctypes import byref, c_void_p
from typing import Any, NoReturn, TypeVar

import numpy as np

from ._library import encode, lib
from .errors import Error, Message, check, receiver

Path = str | os.PathLike[str]
Self = TypeVar("Self", bound="Handle")


def as_text(value: object) -> str:
    """A value as a scene writes it: lists are flat, and numbers lose no digit."""
    if isinstance(value, (str, os.PathLike)):
        return str(os.fspath(value))
    if isinstance(value, (np.ndarray, np.generic)):
        return " ".join(map(as_text, value.ravel().tolist()))
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")  # So that it may serve as an index.
    if isinstance(value, Iterable) and not isinstance(value, (bytes, Mapping)):
        return " ".join(map(as_text, value))
    raise TypeError(f"a scene's value is a text, a number or a list of them, not {value!r}")


def unsigned(value: int, what: str, bits: int = 64) -> int:
    """ctypes would wrap one that is out of range."""
    number = operator.index(value)
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{what} cannot be {number}")
    return number


def _each_path(paths: Path | Iterable[Path]) -> Iterable[bytes]:
    return map(encode, [paths] if isinstance(paths, (str, os.PathLike)) else paths)


class Context:
    """The options of `graze.load`."""

    def __init__(self, threads: int = 0, overrides: Mapping[str, object] | None = None,
                 paths: Path | Iterable[Path] = (), plugins: Path | Iterable[Path] = (),
                 broad_phase: str | None = None) -> None:
        self.pointer = c_void_p()
        check(lib.graze_context_create(byref(self.pointer)))
        self.free = weakref.finalize(self, lib.graze_context_free, self.pointer)
        self.free.atexit = False
        lib.graze_context_on_message(self.pointer, receiver, None)
        check(lib.graze_context_set_threads(self.pointer, unsigned(threads, "threads", 32)))
        for path in _each_path(paths):
            check(lib.graze_context_add_path(self.pointer, path))
        for path in _each_path(plugins):
            check(lib.graze_context_load_plugin(self.pointer, path))
        if broad_phase is not None:
            check(lib.graze_context_set_broad_phase(self.pointer, encode(broad_phase)))
        for key, value in (overrides or {}).items():
            check(lib.graze_context_override(self.pointer, encode(key), encode(as_text(value))))


def _free(free: Callable[[c_void_p], None], pointer: c_void_p, context: Context) -> None:
    free(pointer)
    context.free()


class Handle:
    """The library takes one thread at a time for each object, so each call holds its lock."""

    _living: "weakref.WeakSet[Handle]" = weakref.WeakSet()

    def __init__(self, context: Context, free: Callable[[c_void_p], None],
                 create: Callable[..., int], *arguments: object) -> None:
        self._lock = threading.RLock()
        self._pointer = c_void_p()
        self._ended = "it has been closed"
        status = create(context.pointer, *arguments, byref(self._pointer))
        self._finalizer = weakref.finalize(self, _free, free, self._pointer, context)
        self._finalizer.atexit = False  # A daemon thread may be using it.
        self._living.add(self)
        check(status, self._relocate)

    def _relocate(self, message: Message) -> Message:
        return message

    def _get(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls a function that cannot fail."""
        with self._lock:
            if not self._finalizer.alive:
                raise Error(Message(f"this {type(self).__name__} cannot be used: {self._ended}"))
            return function(self._pointer, *arguments)

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        check(self._get(function, *arguments), self._relocate)

    def close(self) -> None:
        """Frees it now, and not when it is collected. Views of its states stay readable."""
        with self._lock:
            self._finalizer()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied. Load the scene "
                        "again and restore the bytes of save(), or let a forked process inherit it")

    @classmethod
    def _after_fork(cls) -> None:
        """One that another thread was using is left halfway through a call."""
        for handle in cls._living:
            if handle._lock.acquire(blocking=False):
                handle._lock.release()
            else:
                handle._finalizer.detach()
                handle._lock = threading.RLock()
                handle._ended = "another thread was using it when this process was forked"


os.register_at_fork(after_in_child=Handle._after_fork)
