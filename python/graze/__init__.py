"""Graze: collision detection and headless simulation.

    sim = graze.load("pyramid")
    sim.step(60)
    sim.cast_rays([0, 20, 0], [0, -30, 0]).position
"""

import os
from collections.abc import Iterable, Mapping

from . import geometry
from ._handle import Context, Path
from ._library import NO_MODEL, encode, lib
from .broad import BroadPhase
from .data import Data
from .errors import Diverged, Error, Message, OutOfMemory, SceneWarning, Unsupported
from .queries import (Distances, Hits, Overlaps, Shape, box, capsule, cylinder, ellipsoid, hull,
                      sphere)
from .running import SceneSimulation
from .scene import Controller, Node, Object
from .script import run_script
from .simulation import Simulation
from .states import Bodies, State

__all__ = [
    "NO_MODEL", "Bodies", "BroadPhase", "Controller", "Data", "Distances", "Diverged", "Error",
    "Hits", "Message", "Node", "Object", "OutOfMemory", "Overlaps", "SceneSimulation",
    "SceneWarning", "Shape", "Simulation", "State", "Unsupported", "box", "capsule", "cylinder",
    "ellipsoid", "geometry", "hull", "load", "loads", "run_script", "sphere",
]

__version__: str = lib.graze_version().decode()


def load(scene: Path | Node, *, threads: int = 0, overrides: Mapping[str, object] | None = None,
         paths: Path | Iterable[Path] = (), plugins: Path | Iterable[Path] = (),
         broad_phase: str | None = None) -> Simulation:
    """Loads a scene's file, a bundled scene by its name, or a root that was built in Python.

    `threads` is 0 for every core, and changes no result. `overrides` has the keys of `--set`.
    Meshes and includes are also sought in `paths`.
    """
    context = Context(threads, overrides, paths, plugins, broad_phase)
    if isinstance(scene, Node):
        return SceneSimulation(context, scene, scene._place[0] or "scene")
    if os.fspath(scene).endswith(".py"):
        raise Error(Message("a Python scene is a program, which load() does not run",
                            os.fspath(scene),
                            hint="use graze.load(graze.run_script(path))"))
    return Simulation(context, encode(scene))


def loads(xml: str, name: Path = "scene", *, threads: int = 0,
          overrides: Mapping[str, object] | None = None,
          paths: Path | Iterable[Path] = (), plugins: Path | Iterable[Path] = (),
          broad_phase: str | None = None) -> Simulation:
    """Loads a scene's text. Messages call it `name`, and its files are sought beside that."""
    context = Context(threads, overrides, paths, plugins, broad_phase)
    return Simulation(context, encode(name), encode(xml))
