"""Runs that are stopped from outside."""
import json
import os
import resource
import signal
import subprocess
import time

from workshop import GRAZE, Workshop, main

SCENE = """<Node dt="0.001" gravity="0 0 0">
  <Node><RigidBody velocity="1 0 0" angularVelocity="1 2 3"/><OBBCollisionModel extents="1 2 3"/>
  </Node>
</Node>"""


class Interrupts(Workshop):
    def setUp(self):
        super().setUp()
        self.write("scene.scn", SCENE)

    def start_endless_run(self, *options):
        run = subprocess.Popen([GRAZE, "run", "scene.scn", "--time", "1e9", "--json", *options],
                               cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                               preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
        self.addCleanup(run.communicate)
        self.addCleanup(run.kill)
        while not (self.folder / "saved").exists():
            self.assertIsNone(run.poll())
            time.sleep(0.001)
        return run

    def hash_at(self, steps, *options):
        done = self.graze("run", "scene.scn", "--steps", steps, "--json", *options)
        return json.loads(done.stdout)["hash"]

    def test_a_signal_saves_the_step_reached(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            run = self.start_endless_run("--checkpoint", "saved", "--checkpoint-every", "0.02",
                                         "--states", "states.csv")
            run.send_signal(number)
            summary = json.load(run.stdout)
            self.assertEqual((run.wait(), summary["status"]), (128 + number, "interrupted"))
            reached = summary["steps"]
            self.assertEqual(self.hash_at(reached, "--resume", "saved"), summary["hash"])
            self.assertEqual(self.hash_at(reached + 9, "--resume", "saved"),
                             self.hash_at(reached + 9))
            self.assertEqual([row["step"] for row in self.rows("states.csv")], [str(reached)])
            (self.folder / "saved").unlink()

    def test_a_killed_run_leaves_a_whole_checkpoint(self):
        run = self.start_endless_run("--checkpoint", "saved", "--checkpoint-every", "0")
        run.kill()
        run.wait()
        self.assertEqual(self.hash_at(20000, "--resume", "saved"), self.hash_at(20000))

    def test_the_next_run_clears_what_a_killed_one_left_but_not_a_live_one(self):
        def hidden():
            return set(self.folder.glob(".graze-*"))
        self.write(".graze-config", "a user's")
        run = self.start_endless_run("--checkpoint", "saved", "--checkpoint-every", "0.02",
                                     "--states", "states.csv", "--record", "run.pvd")
        run.send_signal(signal.SIGSTOP)
        self.graze("run", "scene.scn", "--forces", "forces.csv")
        self.assertGreaterEqual(len(hidden()), 4)
        run.kill()
        run.wait()
        self.graze("run", "scene.scn", "--forces", "forces.csv")
        self.assertEqual(hidden(), {self.folder / ".graze-config"})

    def test_a_file_that_cannot_grow_leaves_the_earlier_one(self):
        earlier = self.write("states.csv", "earlier")
        done = self.call(GRAZE, "run", "scene.scn", "--every", 1, "--states", earlier, code=2,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
        self.assertIn("states.csv: error: cannot write", done.stderr)
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(sorted(os.listdir(self.folder)), ["scene.scn", "states.csv"])

    def test_a_closed_pipe_is_an_error_that_leaves_earlier_files(self):
        earlier = self.write("states.csv", "earlier")
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([GRAZE, "run", "scene.scn", "--json", "--states", earlier],
                              cwd=self.folder, stdout=writer, stderr=subprocess.PIPE, text=True)
        os.close(writer)
        self.assertEqual(done.returncode, 2)
        self.assertEqual(done.stderr.count("Broken pipe"), 1)
        self.assertEqual(earlier.read_text(), "earlier")


main()
