"""Pushes a crate along the floor, and reads the force with which the floor answers.

    python3 push.py [PATH/TO/libgraze.so.0]
"""
import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_size_t, c_uint32, c_uint64, c_void_p

SCENE = b"""
<Node dt="0.01" gravity="0 -10 0">
  <CollisionPipeline/>
  <Node name="floor"><PlaneCollisionModel normal="0 1 0" d="0"/></Node>
  <Node name="crate">
    <RigidBody position="0 0.25 0" mass="2"/>
    <OBBCollisionModel extents="0.5 0.25 0.5"/>
  </Node>
</Node>"""


class Message(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("severity", c_uint32), ("file", c_char_p),
                ("line", c_uint64), ("text", c_char_p), ("hint", c_char_p)]


class State(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("count", c_uint32), ("position_width", c_uint32),
                ("velocity_width", c_uint32), ("node", c_char_p),
                ("positions", POINTER(c_double)), ("velocities", POINTER(c_double))]


class Contact(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("elements", c_uint32 * 2), ("nodes", c_char_p * 2),
                ("position", c_double * 3), ("normal", c_double * 3), ("distance", c_double),
                ("force", c_double * 3)]


def print_message(_user: int, message: "ctypes._Pointer[Message]") -> None:
    print(f"line {message.contents.line}: {message.contents.text.decode()}", file=sys.stderr)


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(f"Graze failed with status {status}")


def push_crate(graze: ctypes.CDLL, simulation: c_void_p) -> None:
    push = (c_double * 6)(14, 0, 0, 0, 0, 0)  # A force, then a torque.
    crate = c_size_t()
    check(graze.graze_find_state(simulation, b"/crate", byref(crate)))
    for _ in range(100):
        check(graze.graze_apply_force(simulation, crate, c_size_t(0), push))
        check(graze.graze_step(simulation, c_uint64(1)))

    state = State(size=ctypes.sizeof(State))
    check(graze.graze_read_state(simulation, crate, byref(state)))

    friction = support = 0.0
    graze.graze_contact_count.restype = c_size_t
    for index in range(graze.graze_contact_count(simulation)):
        contact = Contact(size=ctypes.sizeof(Contact))
        check(graze.graze_read_contact(simulation, c_size_t(index), byref(contact)))
        friction += contact.force[0]  # On the second model, which is the crate.
        support += contact.force[1]
    print(f"speed {state.velocities[0]:.1f} m/s, "
          f"friction {friction:.1f} N, support {support:.1f} N")


def main(library: str = "libgraze.so.0") -> None:
    graze = ctypes.CDLL(library)
    context, simulation = c_void_p(), c_void_p()
    # The callback must stay referenced for as long as the context may call it.
    callback = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Message))(print_message)
    check(graze.graze_context_create(byref(context)))
    try:
        graze.graze_context_on_message(context, callback, None)
        check(graze.graze_load_string(context, SCENE, b"crate.scn", byref(simulation)))
        push_crate(graze, simulation)
    finally:
        graze.graze_simulation_free(simulation)
        graze.graze_context_free(context)


if __name__ == "__main__":
    main(*sys.argv[1:])
