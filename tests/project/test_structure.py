"""The rules of docs/architecture.md that a compiler does not check."""
import re
import subprocess
import unittest

import structure_rules as rules
from structure_rules import ROOMS
from workshop import BUILD, SOURCE, main

SOURCES = {str(path.relative_to(SOURCE)): path.read_text()
           for folder in ("core", "plugins") for path in (SOURCE / folder).rglob("*.[ch]")}

# The folder and the library of the bundled plugin on each interface but the broad phase's.
GUESTS = {"NARROW_PHASE": ("narrow/brute_force", "brute_force_narrow"),
          "INTERSECTION": ("narrow/proximity", "proximity"),
          "RESPONSE": ("response/hertz", "hertz"),
          "SHAPE": ("objects/cone", "cone"), "CONTROLLER": ("mechanics/path", "path"),
          "FORCE": ("mechanics/loads", "loads")}


def includes(folder):
    files = [path for path in (SOURCE / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp")]
    assert files, folder
    for path in files:
        for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
            yield path, name


def dump(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Structure(unittest.TestCase):
    def test_a_room_uses_only_those_before_it(self):
        self.assertEqual({path.name for path in (SOURCE / "core").iterdir() if path.is_dir()},
                         set(ROOMS))
        self.assertEqual(rules.uses_of_later_rooms(SOURCES), [])

    def test_nothing_calls_back_up_to_a_collision_pass_or_a_step(self):
        self.assertIn("graze_step", [found.name for found in rules.starting_functions(SOURCES)])
        self.assertEqual(rules.calls_back_up(SOURCES), [])

    def test_the_core_knows_plugins_by_name_in_one_file(self):
        manifest = (BUILD / "lib/graze/manifest").read_text().splitlines()
        names = {name for line in manifest for name in line.split()[1:]}
        self.assertIn("CollisionPipeline", names)
        self.assertEqual(rules.plugin_names_in_the_core(SOURCES, names), [])

    def test_the_world_knows_no_graph(self):
        self.assertEqual(rules.graph_in_the_world(SOURCES), [])

    def test_a_plugin_uses_no_other_and_no_room_past_the_step(self):
        for path, name in includes("plugins"):
            nearby = (path.parent / name).resolve()
            family = next(folder for folder in path.parents if (folder / "CMakeLists.txt").exists())
            if nearby.exists() and family in nearby.parents:
                continue
            if (SOURCE / "plugins/broad") in path.parents:
                self.assertTrue(name.startswith(("common/", f"{family.name}/")), (path, name))
            else:
                self.assertIn(name.split("/")[0], ROOMS[:ROOMS.index("step") + 1], path)

    def test_the_core_links_no_plugin_and_no_broad_phase_links_the_core(self):
        plugins = [path.name for path in (BUILD / "lib/graze/plugins").glob("*.so")]
        needed = dump("objdump", "-p", BUILD / "lib/graze/libgraze-core.so", BUILD / "bin/graze")
        self.assertFalse(set(plugins) & set(needed.split()))
        for line in (BUILD / "lib/graze/manifest").read_text().splitlines():
            if "BroadPhase" in line or "BulletCollisionDetection" in line:
                library = BUILD / "lib/graze/plugins" / line.split()[0]
                self.assertNotIn("libgraze", dump("objdump", "-p", library), library)

    def test_each_public_interface_has_a_bundled_plugin_on_the_public_headers_alone(self):
        interfaces = {kind for header in (SOURCE / "include/graze").glob("*.h")
                      for kind in re.findall(r"#define GRAZE_(\w+)_ID ", header.read_text())}
        self.assertEqual(interfaces - {"BROAD_PHASE"}, set(GUESTS))
        for kind, (folder, name) in GUESTS.items():
            family = SOURCE / "plugins" / folder
            code = "".join(path.read_text() for path in family.glob("*.[ch]"))
            self.assertIn(f"GRAZE_{kind}_FINDER(", code)
            self.assertEqual(re.findall(r"\b(?:gz|GZ)_\w+", code), [], folder)
            for included in re.findall(r'^#include "(.+)"', code, re.MULTILINE):
                self.assertIn(included, [path.name for path in family.iterdir()])
            library = BUILD / f"lib/graze/plugins/{name}.so"
            self.assertNotIn("libgraze", dump("objdump", "-p", library))

    def test_no_library_depends_on_the_processor_for_its_bits_or_ends_the_process(self):
        libraries = list((BUILD / "lib/graze").rglob("*.so"))
        self.assertGreater(len(libraries), 10)
        for library in libraries:
            code = dump("objdump", "-d", "--no-show-raw-insn", library)
            self.assertEqual(re.findall(r"\t(vfn?m(?:add|sub)\w+|v?r(?:cp|sqrt)\w+)", code)[:1], [],
                             library)
            used = set(re.findall(r"U (\w+)", dump("nm", "-D", library)))
            banned = {"exit", "_exit", "abort", "__assert_fail", "printf", "puts", "perror"}
            # A broad phase may use libm to tune itself, since the host fixes its result.
            if ("libgraze" in dump("objdump", "-p", library) or
                    library.stem in [name for _, name in GUESTS.values()]):
                banned |= {name + suffix for suffix in ("", "f") for name in
                           "sin cos sincos tan asin acos atan atan2 exp log pow cbrt".split()}
            self.assertEqual(used & banned, set(), library)

    def test_each_public_header_compiles_alone_as_c_and_as_cpp(self):
        for header in (SOURCE / "include/graze").glob("*.h"):
            for compiler, language, standard in (("cc", "c", "c11"), ("c++", "c++", "c++11")):
                subprocess.run([compiler, "-x", language, f"-std={standard}", "-fsyntax-only",
                                "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror",
                                f"-I{SOURCE}/include", "-"], check=True, text=True,
                               input=f"#include <graze/{header.name}>\n")


main()
