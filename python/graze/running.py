"""A scene that was built in Python, in a run: its controllers, and its objects' values."""

import re
from typing import Any

import numpy as np

from ._handle import Context, as_text
from ._library import Floats, encode
from .errors import Error, Message, Place, caller, lack, warn
from .scene import Controller, Element, Line, Node
from .simulation import Simulation
from .states import State

_AT_START = "init", "bwdInit", "onSimulationInitDoneEvent"
_EVENTS = "onAnimateBeginEvent", "onAnimateEndEvent", "onSimulationInitDoneEvent", "onEvent"
# The attributes that are parts of a state: which of its arrays, and the columns of a body's row.
_STATE_PARTS: dict[tuple[str, str], tuple[str, slice | None]] = {
    ("MechanicalObject", "position"): ("positions", None),
    ("MechanicalObject", "velocity"): ("velocities", None),
    ("RigidBody", "position"): ("positions", slice(0, 3)),
    ("RigidBody", "orientation"): ("positions", slice(3, 7)),
    ("RigidBody", "velocity"): ("velocities", slice(0, 3)),
    ("RigidBody", "angularVelocity"): ("velocities", slice(3, 6)),
}


def _xml(lines: list[Line]) -> str:
    return "\n".join(text for text, _place in lines)


class SceneSimulation(Simulation):
    """Its messages name the lines of the script."""

    def __init__(self, context: Context, root: Node, name: str) -> None:
        if root._parent or root._loaded:
            raise lack("only a root can be loaded, and only once",
                       "build the scene again, or use graze.loads(root.to_xml())")
        lines = list(root._lines())
        self.root, self._name = root, name
        self._places: dict[str, list[Place]] = {name: [place for _text, place in lines]}
        self._pending: list[Element] = []
        self._controllers: list[Controller] = []
        super().__init__(context, encode(name), encode(_xml(lines)))
        root._running = self
        self._take_in(root)

    def _relocate(self, message: Message) -> Message:
        places = self._places.get(message.file or "", [])
        if not 0 < message.line <= len(places):
            return message
        file, line = places[message.line - 1]
        return message._replace(file=file, line=line)

    def _take_in(self, top: Element) -> None:
        top._loaded = True
        nodes = list(top._walk()) if isinstance(top, Node) else []
        for node in nodes:
            for member in node, *node._objects:
                member._loaded = True
        for controller in [each for node in nodes for each in node._controllers]:
            self._enlist(controller)

    def _enlist(self, controller: Controller) -> None:
        for name in dir(type(controller)):
            if re.fullmatch(r"on\w+Event|draw", name) and name not in _EVENTS:
                code = getattr(getattr(controller, name), "__code__", None)
                warn(Message(f"Graze never calls {type(controller).__name__}.{name}",
                             *((code.co_filename, code.co_firstlineno) if code else caller())))
        self._controllers.append(controller)
        for name in _AT_START:
            if method := getattr(controller, name, None):
                method({}) if name in _EVENTS else method()

    def _take_out(self, node: Node) -> None:
        if node._loaded:
            self._flush()
            self.remove(node.getPathName())
        elif node in self._pending:
            self._pending.remove(node)
        gone = {id(controller) for each in node._walk() for controller in each._controllers}
        self._controllers = [each for each in self._controllers if id(each) not in gone]

    def _flush(self) -> None:
        """Adds what the script has put under loaded nodes. One that is refused stays out."""
        fragment = f"{self._name} (fragment)"
        while self._pending:
            added = self._pending.pop(0)
            lines = list(added._lines())
            assert added._parent
            self._places[fragment] = [place for _text, place in lines]
            try:
                self.add(added._parent.getPathName(), _xml(lines))
            finally:
                del self._places[fragment]
            self._take_in(added)

    def _state_of(self, element: Element) -> State:
        self._flush()
        assert element._parent
        return self.state(element._parent.getPathName())

    def _read(self, element: Element, name: str) -> Floats | float | None:
        """None unless the run itself changes this attribute."""
        if isinstance(element, Node) and name == "time":
            return self.time
        if (element._tag, name) not in _STATE_PARTS:
            return None
        array, columns = _STATE_PARTS[element._tag, name]
        values: Floats = getattr(self._state_of(element), array)
        return values[0, columns] if columns else values

    def _write(self, element: Element, name: str, value: Any) -> None:
        try:
            if (element._tag, name) in _STATE_PARTS:
                self._move(element, name, value)
            elif isinstance(element, Node) and not element._parent:
                self.set(f"Node.{name}", value)
            else:
                self.set(f"{element.getPathName()}.{name}", value)
        except Error as error:
            file, line = caller()
            raise type(error)(*(each._replace(file=file, line=line)
                                for each in error.messages)) from None

    def _move(self, element: Element, name: str, value: Any) -> None:
        array, columns = _STATE_PARTS[element._tag, name]
        state = self._state_of(element)
        values = getattr(state, array).copy()
        part = values[0, columns] if columns else values
        given = np.asarray(as_text(value).split() if isinstance(value, str) else value, np.float64)
        if given.size != part.size:
            raise lack(f'"{name}" of {element._tag} has {part.size} numbers, '
                       f"but {given.size} are given")
        part[...] = given.reshape(part.shape)
        state.set(**{array: values})

    def _send(self, name: str) -> None:
        for controller in list(self._controllers):
            if method := getattr(controller, name, None) or getattr(controller, "onEvent", None):
                method({"type": name.removeprefix("on"), "dt": self.root.getDt()})
        self._flush()

    def _advance(self, left: int) -> None:
        self._flush()
        while left and self._controllers:
            self._send("onAnimateBeginEvent")
            super()._advance(1)
            self._send("onAnimateEndEvent")
            left -= 1
        super()._advance(left)
