"""The library's messages, as exceptions and warnings."""

import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any, NamedTuple

from ._library import MessageCallback, decode

Place = tuple[str | None, int]

_SEVERITIES = "error", "warning", "note"
_OUT_OF_MEMORY, _DIVERGED = 2, 4


class Message(NamedTuple):
    cause: str
    file: str | None = None
    line: int = 0  # From 1; 0 for the whole file.
    hint: str | None = None
    severity: str = "error"

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file or "graze"
        hint = f"\n  hint: {self.hint}" if self.hint else ""
        return f"{place}: {self.severity}: {self.cause}{hint}"


class Error(Exception):
    """A failure. The attributes are those of the first of its `messages`."""

    def __init__(self, first: Message, *more: Message) -> None:
        super().__init__(first, *more)
        self.messages = (first, *more)
        self.cause, self.file, self.line, self.hint = first[:4]

    def __str__(self) -> str:
        return "\n".join(map(str, self.messages))


class Diverged(Error):
    """A position or velocity is no longer finite. Only `restore` lets the simulation go on."""


class OutOfMemory(Error, MemoryError):
    pass


class SceneWarning(UserWarning):
    """What the command line prints as a warning."""


class _Inbox(threading.local):
    """The library reports on the thread that made the call."""

    def __init__(self) -> None:
        self.messages: list[Message] = []


_inbox = _Inbox()


def _receive(_user: int, pointer: Any) -> None:
    given = pointer.contents
    _inbox.messages.append(Message(decode(given.text), given.file and decode(given.file),
                                   given.line,
                                   decode(given.hint) if given.hint else None,
                                   _SEVERITIES[given.severity]))


receiver = MessageCallback(_receive)


def warn(message: Message) -> None:
    text = f"{message.cause} ({message.hint})" if message.hint else message.cause
    warnings.warn_explicit(text, SceneWarning, message.file or "graze", message.line)


def check(status: int, relocate: Callable[[Message], Message] | None = None) -> None:
    """Passes on what the last call on this thread has said."""
    if not status and not _inbox.messages:
        return
    said, _inbox.messages = _inbox.messages, []
    messages: Sequence[Message] = list(map(relocate, said)) if relocate else said
    errors = [message for message in messages if message.severity == "error"]
    try:
        for message in messages:
            if message.severity == "warning":
                warn(message)
    finally:  # A warning that is made an exception must not hide the failure.
        if status:
            kind = {_OUT_OF_MEMORY: OutOfMemory, _DIVERGED: Diverged}.get(status, Error)
            raise kind(*errors or [Message(f"a call failed with status {status}")])


def caller() -> Place:
    """The innermost line of the user's own code."""
    frame: FrameType | None = sys._getframe()
    ours = __package__, "contextlib"
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in ours:
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else (None, 0)


def lack(cause: str, hint: str | None = None) -> Error:
    return Error(Message(cause, *caller(), hint))


class Unsupported(Error, AttributeError):
    """The scene uses a name that Graze lacks."""


def unknown(cause: str, hint: str | None = None) -> Unsupported:
    """For `__getattr__` alone: in a property, Python would take it for the property's absence."""
    return Unsupported(Message(cause, *caller(), hint))
