"""The package covers the C headers, and agrees with them on every signature and layout."""
import ctypes
import re

import numpy as np

from in_python import PackageTest, graze
from workshop import SOURCE, main

library = graze._library
HEADERS = "".join(path.read_text() for path in (SOURCE / "include/graze").glob("*.h"))
FUNCTION = r"^(?!static|typedef|#)(\w[\w *]*?)\bgraze_(\w+)\(([^)]*)\);"
SCALARS = {"void": None, "double": ctypes.c_double, "size_t": ctypes.c_size_t, "int": ctypes.c_int,
           "uint32_t": ctypes.c_uint32, "uint64_t": ctypes.c_uint64, "bool": ctypes.c_bool,
           "graze_status": ctypes.c_int32, "graze_aabb": library.Aabb}


def bound_type(declaration):
    if re.fullmatch(r"const char \*\w*", declaration):
        return ctypes.c_char_p
    if "graze_message_callback" in declaration:
        return library.MessageCallback
    return ctypes.c_void_p if re.search(r"[*\[]", declaration) else SCALARS[declaration.split()[0]]


class Binding(PackageTest):
    def test_every_function_is_declared_as_in_c(self):
        declared = {name: tuple(bound_type(" ".join(part.split()))
                                for part in [result, *(each for each in parameters.split(",")
                                                       if each != "void")])
                    for result, name, parameters in re.findall(FUNCTION, HEADERS, re.M)}
        self.assertGreater(len(declared), 50)
        self.assertEqual(set(declared) ^ set(library.SIGNATURES), set(),
                         "see python/graze/_library.py")
        self.assertEqual(declared, library.SIGNATURES)

    def test_every_function_is_used(self):
        code = "".join(path.read_text() for path in (SOURCE / "python/graze").glob("*.py"))
        self.assertEqual(set(library.SIGNATURES) - set(re.findall(r"\blib\.graze_(\w+)", code)),
                         set())

    def test_every_struct_is_laid_out_as_in_c(self):
        checks = []
        for name, value in vars(library).items():
            if isinstance(value, np.dtype):
                size, offsets = value.itemsize, {key: each[1] for key, each in value.fields.items()}
            elif isinstance(value, type) and issubclass(value, ctypes.Structure):
                size = ctypes.sizeof(value)
                offsets = {key: getattr(value, key).offset for key, _ in value._fields_}
            else:
                continue
            struct = f"graze_{name.lower()}"
            checks += [f"sizeof({struct}) == {size}"]
            checks += [f"offsetof({struct}, {key}) == {offset}" for key, offset in offsets.items()]
        self.assertGreater(len(checks), 50)
        source = self.write("layout.c", "#include <graze/graze.h>\n#include <graze/geometry.h>\n" +
                            "".join(f'_Static_assert({check}, "{check}");\n' for check in checks))
        self.call("cc", "-fsyntax-only", "-I", SOURCE / "include", source)


main()
