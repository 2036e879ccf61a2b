"""Runs a script's createScene(root), with stand-ins for the SOFA modules that it imports."""

import contextlib
import importlib.abc
import importlib.machinery
import os
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from ._handle import Path
from .errors import Error, Message, unknown
from .scene import Controller, Node

_OFFERED: dict[str, dict[str, object]] = {
    "Sofa": {},
    "Sofa.Core": {"Controller": Controller, "Node": Node},
    # Scripts import these for a main() that starts SOFA itself.
    "Sofa.Gui": {},
    "Sofa.Simulation": {},
    "SofaRuntime": {"importPlugin": lambda _name: True},  # Graze finds its components by itself.
}


class _StandIn(ModuleType):
    """Using what Graze lacks is an error that names it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if f"{self.__name__}.{name}" in _OFFERED:
            return _stand_in(f"{self.__name__}.{name}")
        raise unknown(f"Graze has no {self.__name__}.{name}",
                      "it offers Sofa.Core.Node, Sofa.Core.Controller and SofaRuntime.importPlugin")


def _stand_in(name: str) -> ModuleType:
    module = _StandIn(name)
    vars(module).update(_OFFERED[name])
    module.__path__ = []
    return module


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Sequence[str] | None,
                  target: ModuleType | None = None) -> importlib.machinery.ModuleSpec | None:
        if name not in _OFFERED:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _stand_in(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


@contextlib.contextmanager
def surroundings(script: Path) -> Iterator[None]:
    """Lets a script import SOFA's names, and the modules that lie beside it."""
    def take_modules() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules)
                if name.split(".")[0] in _OFFERED}

    importer, folder, real = _Importer(), os.path.dirname(os.path.abspath(script)), take_modules()
    sys.meta_path.insert(0, importer)
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        with contextlib.suppress(ValueError):
            sys.path.remove(folder)
        take_modules()
        sys.modules.update(real)


def run_script(path: Path) -> Node:
    """Runs a Python file, trusted like any program, and returns what its createScene builds."""
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            source = file.read()
    except OSError as error:
        raise Error(Message(f'cannot read "{name}": {error.strerror}', name)) from None
    module = sys.modules["graze_scene"] = ModuleType("graze_scene")
    module.__file__ = os.path.abspath(name)
    with surroundings(name):
        exec(compile(source, name, "exec"), vars(module))
        if not callable(create := getattr(module, "createScene", None)):
            raise Error(Message("it defines no createScene(root)", name))
        root = Node("root")
        root._place = name, getattr(getattr(create, "__code__", None), "co_firstlineno", 0)
        create(root)
    return root
