"""Graze built inside another project, from a git URL, with none of its optional parts."""
import shutil

from consumer import EXAMPLES, PUSHED, Consumer
from workshop import SOURCE, main

NEEDED = "CMakeLists.txt LICENSE cmake core include plugins scenes".split()

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(outer C)
include(FetchContent)
FetchContent_Declare(graze GIT_REPOSITORY {url} GIT_TAG main)
FetchContent_MakeAvailable(graze)
add_executable(push "{examples}/push.c")
target_link_libraries(push PRIVATE graze::graze)
add_subdirectory(Mine)
"""


class FetchContent(Consumer):
    def commit_sources(self):
        """A repository of the sources as they now are, committed or not."""
        origin = self.folder / "origin"
        origin.mkdir()
        for name in NEEDED:
            (shutil.copytree if (SOURCE / name).is_dir() else shutil.copy)(SOURCE / name,
                                                                           origin / name)
        git = ["git", "-C", origin, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        self.call(*git, "init", "--initial-branch", "main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--no-gpg-sign", "--message", "Sources")
        return origin.as_uri()

    def test_it_serves_a_program_and_a_plugin(self):
        self.write("CMakeLists.txt", PROJECT.format(url=self.commit_sources(), examples=EXAMPLES))
        self.graze("plugin", "new", "Mine")
        bare = [f"-DGRAZE_WITH_{part}=OFF" for part in ("PLAYER", "SUITESPARSE", "BULLET", "MPI")]
        build = self.build(".", "-DCMAKE_BUILD_TYPE=None", *bare)  # Unoptimised builds fastest.
        self.assertEqual(self.call(build / "push").stdout, PUSHED)
        (plugin,) = build.glob("Mine/*.so")
        prefix = build / "_deps/graze-build"
        self.assert_plugin_runs_a_scene(prefix, plugin)

        self.assert_lacks_bullet(prefix)
        self.assert_refuses(prefix, "<EulerImplicitSolver/><SparseLDLSolver/><MechanicalObject/>",
                            "needs SuiteSparse")
        done = self.call(prefix / "bin/graze", "run", "pyramid", "--record", "run.html", code=2)
        self.assertIn("needs three.js r111", done.stderr)
        self.assertEqual(list(self.folder.glob("*run.html*")), [])


main()
