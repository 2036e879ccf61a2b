"""What was written or stored against a release still works. Nothing in release-* may change."""
import json

from interface import HERE, LAST_STEP, SAVED_AT_STEP, STRICT, build_plugin, centroids, offered
from workshop import BUILD, SOURCE, Workshop, main

RELEASES = sorted(HERE.glob("release-*"))


class Releases(Workshop):
    def each_release(self):
        self.assertTrue(RELEASES)
        return RELEASES

    def assert_alike(self, ours, theirs):
        self.assertEqual(ours.keys(), theirs.keys())
        for name, centroid in ours.items():
            for a, b in zip(centroid, theirs[name]):
                self.assertAlmostEqual(a, b, delta=0.02, msg=name)

    def test_its_plugin_and_program_work_built_with_its_headers_or_with_todays(self):
        for release in self.each_release():
            for headers in (release / "include", SOURCE / "include"):
                build_plugin(release / "plugin.c", headers, self.folder / "frozen.so")
                self.call("cc", *STRICT, f"-I{headers}", release / "program.c", f"-L{BUILD}/lib",
                          f"-Wl,-rpath,{BUILD}/lib", "-lgraze", "-lm", "-o", "program")
                self.call("./program", release / "bodies.scn", "frozen.so", release)
                self.graze("plugin", "verify", "frozen.so", "--replay", release / "pair.trace")
                used = self.graze("run", release / "bodies.scn", "--plugin", "frozen.so",
                                  "--broad-phase", "Frozen", "--set", "Frozen.tasks=5")
                self.assertIn("five tasks", used.stderr)

    def test_its_plugins_of_the_other_kinds_give_what_they_gave(self):
        scenes = sorted(HERE.glob("release-*/kinds/*.scn"))
        self.assertGreaterEqual(len(scenes), 6)
        library = self.folder / "frozen.so"
        for scene in scenes:
            for headers in (scene.parents[1] / "include", SOURCE / "include"):
                build_plugin(scene.with_suffix(".c"), headers, library)
                for how in ((), ("--resume", scene.with_suffix(".ckpt"))):
                    self.assert_alike(centroids(scene, LAST_STEP, "--plugin", library, *how),
                                      json.loads(scene.with_suffix(".json").read_text()))

    def test_its_scenes_run_and_its_checkpoints_go_on(self):
        heights = {"bodies": ("/ball[2]", 0.5), "sofa": ("/block", 0.55),
                   "changing": ("/sheet", 1.5)}
        for release in self.each_release():
            for scene in release.glob("*.scn"):
                for steps in (SAVED_AT_STEP, LAST_STEP):
                    resumed = centroids(scene, steps, "--resume", scene.with_suffix(".ckpt"))
                    self.assert_alike(resumed, centroids(scene, steps))
                node, height = heights[scene.stem]
                self.assertAlmostEqual(resumed[node][1], height, delta=0.01)

    def test_its_trace_opens(self):
        for release in self.each_release():
            bench = json.loads(self.graze("bench", release / "pair.trace", "--json").stdout)
            # One pair, (0, 1), and then none: the checksum is splitmix64 of 1.
            self.assertEqual(bench["frames"], [{"pairs": 1, "checksum": "910a2dec89025cc1"},
                                               {"pairs": 0, "checksum": "0000000000000000"}])

    def test_every_name_that_it_offered_is_still_offered(self):
        for release in self.each_release():
            today = offered(release)
            for subject, *names in map(str.split, (release / "names.txt").read_text().splitlines()):
                self.assertEqual(set(names) - today[subject], set(), subject)


main()
