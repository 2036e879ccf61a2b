"""What a user does with Graze once it is installed, however it got there."""
import json
import sys

from workshop import SOURCE, Workshop

EXAMPLES = SOURCE / "docs/examples"
# 14 N against a friction of 0.5 * 20 N moves 2 kg at 2 m/s/s.
PUSHED = "speed 2.0 m/s, friction -10.0 N, support 20.0 N\n"


class Consumer(Workshop):
    def build(self, source, *options, targets=("all",)):
        self.call("cmake", "-S", source, "-B", f"{source}/build", *options)
        self.call("cmake", "--build", f"{source}/build", "--parallel", "2", "--target", *targets)
        return self.folder / source / "build"

    def assert_plugin_runs_a_scene(self, prefix, plugin):
        run = [prefix / "bin/graze", "run", "pyramid", "--steps", 3, "--json"]
        hashes = {json.loads(self.call(*run, *options).stdout)["hash"]
                  for options in ([], ["--plugin", plugin, "--broad-phase", "Mine"])}
        self.assertEqual(len(hashes), 1)

    def assert_prefix_serves(self, prefix):
        self.call(prefix / "bin/graze", "plugin", "new", "Mine")
        (plugin,) = self.build("Mine", f"-DCMAKE_PREFIX_PATH={prefix}").glob("*.so")
        self.assert_plugin_runs_a_scene(prefix, plugin)

    def assert_refuses(self, prefix, components, message):
        self.write("needy.scn", f"<Node>\n{components}</Node>")
        self.assertRegex(self.call(prefix / "bin/graze", "run", "needy.scn", code=2).stderr,
                         f"needy.scn:2: error: .*{message}")

    def assert_lacks_bullet(self, prefix):
        self.assert_refuses(prefix, "<CollisionPipeline/><BulletCollisionDetection/>",
                            "needs Bullet")
        listed = self.call(prefix / "bin/graze", "list").stdout
        self.assertIn("AutoBroadPhase", listed)
        self.assertNotIn("BulletCollisionDetection", listed)

    def assert_python_serves(self, prefix):
        done = self.call(sys.executable, EXAMPLES / "push.py",
                         env={"PYTHONPATH": str(prefix / "lib/python3/dist-packages")})
        self.assertEqual(done.stdout, PUSHED)
