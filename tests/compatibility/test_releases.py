"""What was written or stored against a release still works. Nothing in release-* may change."""
import json

from interface import HERE, SAVED_AT_STEP, offered
from workshop import BUILD, SOURCE, Workshop, main

RELEASES = sorted(HERE.glob("release-*"))
STRICT = ("-std=c11", "-Wall", "-Werror")


class Releases(Workshop):
    def each_release(self):
        self.assertTrue(RELEASES)
        return RELEASES

    def centroids(self, scene, steps, *options):
        run = json.loads(self.graze("run", scene, "--steps", steps, "--json", *options).stdout)
        return {state["node"]: state["centroid"] for state in run["frames"][-1]["states"]}

    def test_its_plugin_and_program_work_built_with_its_headers_or_with_todays(self):
        for release in self.each_release():
            for headers in (release / "include", SOURCE / "include"):
                self.call("cc", *STRICT, f"-I{headers}", "-shared", "-fPIC", release / "plugin.c",
                          "-o", "frozen.so")
                self.call("cc", *STRICT, f"-I{headers}", release / "program.c", f"-L{BUILD}/lib",
                          f"-Wl,-rpath,{BUILD}/lib", "-lgraze", "-lm", "-o", "program")
                self.call("./program", release / "bodies.scn", "frozen.so", release)
                self.graze("plugin", "verify", "frozen.so", "--replay", release / "pair.trace")
                used = self.graze("run", release / "bodies.scn", "--plugin", "frozen.so",
                                  "--broad-phase", "Frozen", "--set", "Frozen.tasks=5")
                self.assertIn("five tasks", used.stderr)

    def test_its_scenes_run_and_its_checkpoints_go_on(self):
        for release in self.each_release():
            for scene, node, rest in (("bodies", "/ball[2]", 0.5), ("sofa", "/block", 0.55)):
                scene = release / f"{scene}.scn"
                resume = ("--resume", scene.with_suffix(".ckpt"))
                for steps in (SAVED_AT_STEP, 200):
                    fresh, resumed = (self.centroids(scene, steps, *how) for how in ((), resume))
                    self.assertEqual(fresh.keys(), resumed.keys())
                    for name, centroid in fresh.items():
                        for ours, theirs in zip(centroid, resumed[name]):
                            self.assertAlmostEqual(ours, theirs, delta=0.02)
                self.assertAlmostEqual(resumed[node][1], rest, delta=0.01)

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
