"""Scenes built in Python, in the words of SOFA's bindings. They are loaded as XML."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar, overload
from xml.sax.saxutils import quoteattr

from ._handle import as_text
from .data import Data, parsed
from .errors import Error, Message, Place, caller, lack, unknown

if TYPE_CHECKING:
    from .running import SceneSimulation

Line = tuple[str, Place]  # Of XML, with the line of Python that made it.
AnyController = TypeVar("AnyController", bound="Controller")

_NAME = re.compile(r"[^\W\d][\w.-]*")
_NODE_DEFAULTS = {"gravity": "0 -9.81 0", "dt": 0.01, "activated": True}


class Controller:
    """Add a subclass with `addObject`. Its onAnimateBeginEvent(event) runs before each step, and
    its onAnimateEndEvent(event) after; `event` is {"dt": ...}."""

    _node: "Node | None" = None

    def __init__(self, *_arguments: object, **attributes: object) -> None:
        self.name = attributes.get("name", type(self).__name__)

    def getContext(self) -> "Node":
        if self._node is None:
            raise lack("the controller is in no node yet")
        return self._node

    def getName(self) -> str:
        return str(getattr(self, "name", type(self).__name__))


class Element:
    """What nodes and objects share. Any public name that is assigned is an attribute of the tag."""

    def __init__(self, tag: str, attributes: dict[str, object]) -> None:
        self._tag, self._place = tag, caller()
        self._parent: Node | None = None
        self._values: dict[str, object] = {}
        self._texts: dict[str, str] = {}
        self._loaded = False
        for name, value in attributes.items():
            if value is not None:
                self._write(name, value)

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self._write(name, value)

    def __repr__(self) -> str:
        return f"<{self._tag} {self.getName()}>"

    def _write(self, name: str, value: object) -> None:
        if isinstance(value, (Data, Element)):  # A link while building; in a run, its value.
            value = value.value if isinstance(value, Data) and self._loaded else value.linkpath
        try:
            text = as_text(value := list(value) if isinstance(value, Iterator) else value)
        except TypeError as error:
            raise Error(Message(f'"{name}" of {self._tag}: {error}', *caller())) from None
        if not _NAME.fullmatch(name):
            raise Error(Message(f'"{name}" cannot be the name of an attribute', *caller()))
        if self._loaded:
            self._simulation()._write(self, name, value)
        self._values[name], self._texts[name] = parsed(name, value), text

    def _read(self, name: str) -> Any:
        live = self._simulation()._read(self, name) if self._is_running() else None
        if live is not None:
            return live
        if name == "name":
            return self.getName()
        if name in self._values and not self._texts[name].startswith("@"):
            return self._values[name]
        if isinstance(self, Node) and name in _NODE_DEFAULTS:
            return self._parent._read(name) if self._parent else parsed(name, _NODE_DEFAULTS[name])
        raise lack(f'Graze cannot read "{name}" of {self._tag}',
                   "it can read what the script has set, and in a run the time and each "
                   "state's positions and velocities")

    def _is_running(self) -> bool:
        return self.getRoot()._running is not None

    def _simulation(self) -> "SceneSimulation":
        running = self.getRoot()._running
        if running is None:
            raise lack(f"{self._tag} {self.getName()} is in no running scene")
        return running

    def _opening(self, indent: str) -> str:
        pairs = "".join(f" {name}={quoteattr(text)}" for name, text in self._texts.items())
        return f"{indent}<{self._tag}{pairs}"

    def _lines(self, indent: str = "") -> Iterator[Line]:
        yield f"{self._opening(indent)}/>", self._place

    def getRoot(self) -> "Node":
        top = self
        while top._parent:
            top = top._parent
        assert isinstance(top, Node)
        return top

    def getName(self) -> str:
        return self._texts.get("name", self._tag)

    def getClassName(self) -> str:
        return self._tag

    def getPathName(self) -> str:
        if not self._parent:
            return "/"
        return f"{self._parent.getPathName().rstrip('/')}/{self._path_part()}"

    def _path_part(self) -> str:
        return self.getName()

    @property
    def linkpath(self) -> str:
        if not self._loaded:
            self._texts.setdefault("name", self._tag)
        return f"@{self.getPathName()}"

    def getLinkPath(self) -> str:
        return self.linkpath

    def findData(self, name: str) -> Data:
        return Data(self, name)

    getData = findData

    def init(self) -> None:
        """Nothing to do: loading builds everything, and a value takes effect when it is set."""

    reinit = init


class Object(Element):
    """A component."""

    def __getattr__(self, name: str) -> Data:
        if name.startswith("_"):
            raise AttributeError(name)
        return Data(self, name)

    def getContext(self) -> "Node":
        assert self._parent
        return self._parent


class Node(Element):
    """A node. Its children, objects and controllers are also its attributes, by their names."""

    def __init__(self, name: str = "root", **attributes: object) -> None:
        self._children: list[Node] = []
        self._objects: list[Object] = []
        self._controllers: list[Controller] = []
        self._named: dict[str, Any] = {}
        self._repeat = 1
        self._namesakes: dict[str, int] = {}
        self._running: SceneSimulation | None = None
        super().__init__("Node", {"name": name, **attributes})

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(value, (Element, Controller)) and not name.startswith("_"):
            self._named[name] = value
        else:
            super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._named:
            return self._named[name]
        if name in self._values or name in _NODE_DEFAULTS or name in ("time", "bbox", "animate"):
            return Data(self, name)
        raise unknown(f'the node {self.getPathName()} has no child, object or attribute '
                      f'"{name}", and Graze has no such method')

    def __getitem__(self, path: str) -> Any:
        """Such as "liver.dofs.position"."""
        found: Any = self
        for name in filter(None, re.split("[./]", path)):
            found = getattr(found, name)
        return found

    def __iter__(self) -> Iterator["Node"]:
        return iter(self.children)

    def _path_part(self) -> str:
        return self.getName() + (f"[{self._repeat}]" if self._repeat > 1 else "")

    def _lines(self, indent: str = "") -> Iterator[Line]:
        yield f"{self._opening(indent)}>", self._place
        for member in *self._objects, *self._children:
            yield from member._lines(indent + "  ")
        yield f"{indent}</Node>", self._place

    def _walk(self) -> Iterator["Node"]:
        yield self
        for child in self._children:
            yield from child._walk()

    def _count(self, child: "Node") -> None:
        name = child.getName()
        child._repeat = self._namesakes[name] = self._namesakes.get(name, 0) + 1

    def _adopt(self, member: Element) -> None:
        member._parent = self
        self._named.setdefault(member.getName(), member)
        if self._loaded:
            self._simulation()._pending.append(member)

    @property
    def children(self) -> tuple["Node", ...]:
        return tuple(self._children)

    @property
    def objects(self) -> tuple[Object | Controller, ...]:
        return (*self._objects, *self._controllers)

    def addChild(self, child: "str | Node | None" = None, **attributes: Any) -> "Node":
        """In a run, it enters with its content before the next step, or when a state is read."""
        node = child if isinstance(child, Node) else Node(child or "Node")
        if node._parent or node._loaded or node is self.getRoot():
            raise lack(f"the node {node.getName()} has a parent, and cannot have two")
        for key, value in attributes.items():
            node._write(key, value)
        self._count(node)
        if self._loaded and node._repeat > 1:  # A name of its own keeps its path known.
            node._write("name", node._path_part())
            node._repeat = 1
        self._children.append(node)
        self._adopt(node)
        return node

    @overload
    def addObject(self, kind: str, /, **attributes: object) -> Object: ...

    @overload
    def addObject(self, kind: AnyController, /) -> AnyController: ...

    def addObject(self, kind: str | Controller, /, **attributes: object) -> Object | Controller:
        """Adds a component by its tag, or a controller."""
        if isinstance(kind, Controller):
            kind._node = self
            self._controllers.append(kind)
            self._named.setdefault(kind.getName(), kind)
            if self._loaded:
                self._simulation()._enlist(kind)
            return kind
        if not isinstance(kind, str) or not _NAME.fullmatch(kind):
            raise lack(f"addObject takes a tag or a Controller, not {kind!r}")
        made = Object(kind, attributes)
        twins = sum(other._tag == kind for other in self._objects)
        if twins and "name" not in made._texts and kind not in ("RequiredPlugin", "include"):
            made._write("name", f"{kind}{twins + 1}")  # So that a key can tell them apart.
        self._objects.append(made)
        self._adopt(made)
        return made

    createChild = addChild
    createObject = addObject

    def removeChild(self, child: "str | Node") -> None:
        node = self.getChild(child) if isinstance(child, str) else child
        if node is None or node._parent is not self:
            raise lack(f"the node {self.getPathName()} has no child {child!r}")
        if self._is_running():
            self._simulation()._take_out(node)
        self._children.remove(node)
        self._named = {name: each for name, each in self._named.items() if each is not node}
        node._parent = None
        if not self._loaded:
            self._namesakes = {}
            for each in self._children:
                self._count(each)

    def getChild(self, name: str) -> "Node | None":
        return next((child for child in self._children if child.getName() == name), None)

    def getObject(self, name: str) -> Object | Controller | None:
        return next((each for each in self.objects if each.getName() == name), None)

    def getMechanicalState(self) -> Object | None:
        return next((each for each in self._objects
                     if each._tag in ("MechanicalObject", "RigidBody")), None)

    def getTime(self) -> float:
        return self._simulation().time if self._is_running() else 0

    def getDt(self) -> float:
        return float(self.getRoot()._read("dt"))

    @property
    def simulation(self) -> "SceneSimulation":
        """For a controller's queries, forces and contacts, once the scene is loaded."""
        return self._simulation()

    def to_xml(self) -> str:
        """As it was built, with the attributes that have been set since. It has no controllers."""
        return "".join(f"{line}\n" for line, _place in self._lines())

    def save(self, path: "str | os.PathLike[str]") -> None:
        text = self.to_xml()
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
