"""No function of the public headers crashes on a null pointer."""
import ctypes
import os
import re

from workshop import BUILD, SOURCE, Workshop, main

SCENE = b"""<Node><Node name="a"><RigidBody/><SphereCollisionModel radius="1"/></Node>
  <Node name="b"><RigidBody position="1 0 0"/><SphereCollisionModel radius="1"/></Node></Node>"""
HANDLE = re.compile(r"graze_(context|simulation|broad) \*\w")


def declarations():
    for header in "graze.h", "geometry.h":
        text = re.sub(r"/\*.*?\*/", "", (SOURCE / "include/graze" / header).read_text(), flags=re.S)
        for result, name, rest in re.findall(r"^(\w+) \*?(graze_\w+)\(([^)]*)\);", text, re.M):
            yield result, name, [" ".join(each.split()) for each in rest.split(",")]


class Box(ctypes.Structure):
    _fields_ = [("numbers", ctypes.c_double * 6)]


class NullArguments(Workshop):
    def setUp(self):
        super().setUp()
        self.library = ctypes.CDLL(str(BUILD / "lib/libgraze.so"))
        self.handles = {name: ctypes.c_void_p() for name in ("context", "simulation", "broad")}
        context, simulation, broad = self.handles.values()
        self.library.graze_context_create(ctypes.byref(context))
        self.library.graze_load_string(context, SCENE, None, ctypes.byref(simulation))
        self.library.graze_broad_create(context, None, ctypes.byref(broad))
        self.assertEqual(self.library.graze_step(simulation, ctypes.c_uint64(1)), 0)

    def sound_value(self, parameter):
        if handle := HANDLE.search(parameter):
            return self.handles[handle[1]]
        if "char *const *" in parameter:
            return (ctypes.c_char_p * 1)(b"/b" if "second" in parameter else b"/a")
        if re.search(r"char \*\w", parameter):
            return b"/a"
        if "*" in parameter or "[" in parameter:
            return None if "callback" in parameter else ctypes.create_string_buffer(4096)
        return ctypes.c_double(1) if "double" in parameter else ctypes.c_size_t(1)

    def test_each_pointer_in_turn(self):
        tried = 0
        for result, name, parameters in declarations():
            for place, parameter in enumerate(parameters):
                if "*" not in parameter and "[" not in parameter:
                    continue
                values = [self.sound_value(each) for each in parameters]
                values[place] = None
                function = getattr(self.library, name)
                function.restype = Box if result == "graze_aabb" else ctypes.c_int
                if not (child := os.fork()):
                    status = function(*values)
                    os._exit(int(result == "graze_status" and status != 0))
                tried += 1
                with self.subTest(f"{name}: {parameter}"):
                    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                    must_fail = result == "graze_status" and HANDLE.search(parameter)
                    self.assertIn(ending, (1,) if must_fail else (0, 1))
        self.assertGreater(tried, 100)


main()
