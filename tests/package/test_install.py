"""An install that has been moved, and the Debian package."""
import os
import re
import sys

from consumer import EXAMPLES, PUSHED, Consumer
from workshop import BUILD, main

PROJECT = f"""cmake_minimum_required(VERSION 3.16)
project(push C)
find_package(graze 0.1 REQUIRED)
add_executable(push "{EXAMPLES}/push.c")
target_link_libraries(push PRIVATE graze::graze)
"""


class Install(Consumer):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")

    def test_it_runs_a_scene_and_builds_a_plugin(self):
        self.assert_prefix_serves(self.prefix)

    def test_it_loads_nothing_from_the_build_folder(self):
        done = self.call(self.prefix / "bin/graze", "list", env={**os.environ, "LD_DEBUG": "files"})
        self.assertIn(f"{self.prefix}/lib/graze/plugins/", done.stderr)
        self.assertNotIn(str(BUILD), done.stderr)
        self.assertNotIn("libmpi", done.stderr)

    def test_a_bullet_that_cannot_be_opened_stops_only_scenes_that_use_it(self):
        (self.prefix / "lib/graze/plugins/bullet.so").write_text("as if its library were missing")
        self.assert_lacks_bullet(self.prefix)

    def test_the_c_example_builds_with_the_cmake_package(self):
        self.write("push/CMakeLists.txt", PROJECT)
        build = self.build("push", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertEqual(self.call(build / "push").stdout, PUSHED)

    def test_the_c_example_builds_with_pkg_config(self):
        environment = {**os.environ, "PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig",
                       "LD_LIBRARY_PATH": f"{self.prefix}/lib"}
        source = EXAMPLES / "push.c"
        command = re.search(r"cc push\.c .*", self.write("push.c", source.read_text()).read_text())
        self.assertEqual(self.call("sh", "-c", command[0], env=environment).stdout, PUSHED)

    def test_the_python_package_runs_the_example(self):
        self.assert_python_serves(self.prefix)

    def test_an_environment_that_is_the_prefix_finds_the_package(self):
        self.call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
        self.call("cmake", "--install", BUILD, "--prefix", "env")
        self.call("env/bin/python3", "-I", "-c", "import graze; graze.load('pyramid').step()")

    def test_the_library_exports_just_what_the_headers_declare(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/graze/*.h"))
        declared = re.findall(r"^(?!static|typedef|#)\w[\w *]*?\b(graze_\w+)\(", headers, re.M)
        exported = self.call("nm", "-D", "--defined-only", "-j", self.prefix / "lib/libgraze.so")
        self.assertEqual(sorted(exported.stdout.split()), sorted(declared))

    def test_the_man_page_has_the_options_of_each_command(self):
        page = (self.prefix / "share/man/man1/graze.1").read_text().replace("\\-", "-")
        for part in ".SS graze run SCENE", r"\fB--vary\fR \fIKEY=A,B,C\fR", ".SH EXIT STATUS":
            self.assertIn(part, page)

    def completions(self, *words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); ' \
                 '_graze "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        return self.call("bash", "-c", script,
                         self.prefix / "share/bash-completion/completions/graze",
                         self.prefix / "bin/graze", *words).stdout.split()

    def test_bash_completes_commands_options_and_components(self):
        self.assertEqual(self.completions("ru"), ["run"])
        self.assertCountEqual(self.completions("run", "--st"),
                              ["--states", "--steps", "--stresses"])
        self.assertEqual(self.completions("run", "--broad-phase", "Au"), ["AutoBroadPhase"])
        self.assertEqual(self.completions("describe", "RigidBo"), ["RigidBody"])
        self.assertEqual(self.completions("run", "sce"), [])


class DebianPackage(Consumer):
    def test_unpacked_it_runs_a_scene_and_builds_a_plugin(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packages")
        (package,) = self.folder.glob("packages/graze_*.deb")
        depends, recommends = (self.call("dpkg-deb", "--field", package, field).stdout
                               for field in ("Depends", "Recommends"))
        self.assertIn("libxml2", depends)
        for optional, part in ("libbullet", "plugins/bullet.so"), ("mpi", "graze-batch-mpi"):
            self.assertNotIn(optional, depends)
            self.assertEqual(optional in recommends, (BUILD / "lib/graze" / part).exists())
        self.call("lintian", "--fail-on", "error", package)
        self.call("dpkg-deb", "--extract", package, "root")
        self.assert_prefix_serves(self.folder / "root/usr")
        self.assert_python_serves(self.folder / "root/usr")


main()
