"""`graze batch`, on one machine's cores and under mpirun."""
import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from workshop import BUILD, GRAZE, Workshop, main

SCENE = """<Node dt="0.25" gravity="0 0 0">
  <Param name="speed" value="1"/><Param name="mass" value="1"/>
  <Node name="ball">
    <EulerExplicitSolver/><MechanicalObject position="0 0 0" velocity="{speed} 0 0"/>
    <UniformMass totalMass="{mass}"/>
  </Node>
</Node>"""

BATCH = ["batch", "scene.scn", "--out", "runs.csv", "--node", "/ball"]
MIXED = ["--vary", "mass=1,-1", "--vary", "speed=-2,3,1e308", "--steps", "8"]
# Under --time 1, a dt of 1e-12 makes a run that never ends.
STALLING = ["--vary", "Node.dt=0.5,0.25,1e-12", "--time", "1", "--threads", "1"]

# Ranks talk through shared memory, so the test needs no network.
MPIRUN = ["mpirun", "-n", "3", "--oversubscribe", "--mca", "btl", "self,vader",
          "--mca", "oob_tcp_if_include", "lo", *["--allow-run-as-root"] * (os.geteuid() == 0)]


class Batch(Workshop):
    def setUp(self):
        super().setUp()
        self.write("scene.scn", SCENE)
        self.journal = self.folder / "runs.csv.journal"

    def assert_mixed_table(self):
        rows = self.rows("runs.csv")
        self.assertEqual([(row["mass"], row["speed"], row["status"], row["/ball.x"])
                          for row in rows],
                         [("1", "-2", "ok", "-4"), ("1", "3", "ok", "6"),
                          ("1", "1e308", "diverged", ""), ("-1", "-2", "refused", ""),
                          ("-1", "3", "refused", ""), ("-1", "1e308", "refused", "")])
        alone = self.graze("run", "scene.scn", "--set", "speed=3", "--steps", 8, "--json")
        self.assertEqual(rows[1]["hash"], json.loads(alone.stdout)["hash"])
        self.assertRegex(rows[3]["message"], r"^scene\.scn:5: .*totalMass")
        self.assertFalse(self.journal.exists())

    def test_each_combination_is_a_row_in_a_fixed_order(self):
        for threads in 1, 4:
            done = self.graze(*BATCH, *MIXED, "--threads", threads)
            self.assertIn("6 runs", done.stdout)
            self.assert_mixed_table()

    @unittest.skipUnless((BUILD / "lib/graze/graze-batch-mpi").exists(), "built without MPI")
    def test_three_ranks_write_the_same_table_once(self):
        done = self.call(*MPIRUN, GRAZE, *BATCH, *MIXED, timeout=120)
        self.assertEqual(done.stdout.count("wrote runs.csv"), 1)
        self.assert_mixed_table()

    def start_stalling_batch(self, options=STALLING):
        """Returns once it has reached its endless run, with the process of that run."""
        batch = subprocess.Popen([GRAZE, *BATCH, *options, "--json"], cwd=self.folder, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(batch.communicate)
        self.addCleanup(batch.kill)
        children = Path(f"/proc/{batch.pid}/task/{batch.pid}/children")
        for _ in range(60000):
            self.assertIsNone(batch.poll())
            if self.journal.exists() and self.journal.read_text().count('"ok"') == 2:
                for child in children.read_text().split():
                    return batch, int(child)
            time.sleep(0.001)
        self.fail("the batch did not reach its third run")

    def test_a_crashed_run_is_a_row(self):
        batch, run = self.start_stalling_batch()
        os.kill(run, signal.SIGKILL)
        self.assertEqual(batch.wait(), 0)
        self.assertEqual([row["status"] for row in self.rows("runs.csv")], ["ok", "ok", "crashed"])

    def test_a_second_batch_on_the_same_table_is_refused(self):
        self.start_stalling_batch()
        self.assertIn("another batch", self.graze(*BATCH, *STALLING, code=2).stderr)

    def interrupt_batch(self, number):
        batch, _ = self.start_stalling_batch()
        batch.send_signal(number)
        batch.wait()
        self.assertFalse((self.folder / "runs.csv").exists())

    def test_an_interrupted_batch_goes_on_where_it_stopped(self):
        for number in signal.SIGINT, signal.SIGKILL:
            self.interrupt_batch(number)
            with self.journal.open("a") as journal:
                journal.write('\n{"run":2,"status":"failed"}\n{"run":1,"sta')
            summary = json.loads(self.graze(*BATCH, *STALLING, "--json").stdout)
            self.assertEqual((summary["runs"], summary["resumed"]), (3, 3))
            self.assertEqual([row["steps"] for row in self.rows("runs.csv")], ["2", "4", ""])
            (self.folder / "runs.csv").unlink()

    def test_the_journal_of_another_batch_is_not_used(self):
        self.interrupt_batch(signal.SIGTERM)
        self.assertIn("starts afresh", self.graze(*BATCH, *MIXED).stderr)
        self.assert_mixed_table()

    def test_ranks_of_other_launchers_share_the_runs_and_write_one_table(self):
        for rank, size in ("PMI_RANK", "PMI_SIZE"), ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"):
            ranks = [subprocess.Popen([GRAZE, *BATCH, *MIXED], cwd=self.folder, text=True,
                                      env={**os.environ, rank: str(i), size: "4"},
                                      stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                     for i in range(4)]
            said = "".join(each.communicate()[0] for each in ranks)
            self.assertEqual((said.count("wrote runs.csv"), said.count("its share")), (1, 3), said)
            self.assert_mixed_table()

    def test_series_hold_every_run_in_order(self):
        self.graze(*BATCH, "--vary", "speed=-2,3", "--steps", 4, "--every", 2, "--states", "s.csv")
        self.assertEqual([" ".join(row[key] for key in ("run", "speed", "step", "x"))
                          for row in self.rows("s.csv")],
                         ["1 -2 0 0", "1 -2 2 -1", "1 -2 4 -2", "2 3 0 0", "2 3 2 1.5", "2 3 4 3"])

    def test_a_body_has_its_whole_pose_and_a_vector_stays_as_given(self):
        self.write("scene.scn", '<Node><Node name="ball"><RigidBody orientation="0 0 1 0"/>'
                   '<SphereCollisionModel radius="1"/></Node></Node>')
        self.graze(*BATCH, "--vary", "RigidBody.position=-1 2 3", "--steps", 0)
        row, = self.rows("runs.csv")
        self.assertEqual(row["RigidBody.position"], "-1 2 3")
        self.assertEqual([row[f"/ball.{name}"] for name in "x y z qx qy qz qw".split()],
                         "-1 2 3 0 0 1 0".split())

    def test_a_bundled_scene_is_found_and_a_missing_one_named(self):
        options = "--vary", "Node.dt=0.01", "--steps", 0, "--out", "runs.csv"
        self.graze("batch", "pyramid", *options)
        self.assertEqual(self.rows("runs.csv")[0]["status"], "ok")
        self.assertIn("cannot read", self.graze("batch", "pyramd", *options, code=2).stderr)

    def start_batch_of_meshes(self):
        """Each mesh is a point at x = its number. The third run is endless."""
        self.write("scene.scn", """<Node dt="{abs(n - 2) + 1e-12}">
            <Param name="n" value="0"/><Node name="ball"><MeshTopology filename="m{n}.obj"/>
            <MechanicalObject/></Node></Node>""")
        for number in range(4):
            self.write(f"m{number}.obj", f"v {number} 0 0\n")
        options = ["--vary", "n=0,1,2,3", "--time", "1", "--threads", "1"]
        return (*self.start_stalling_batch(options), options)

    def test_runs_find_the_files_as_they_were_at_the_start(self):
        batch, run, _ = self.start_batch_of_meshes()
        self.write("m3.obj", "v 9 0 0\n")
        (self.folder / "scene.scn").unlink()
        os.kill(run, signal.SIGKILL)
        self.assertEqual(batch.wait(), 0)
        self.assertEqual([row["/ball.x"] for row in self.rows("runs.csv")], ["0", "1", "", "3"])

    def test_a_resumed_batch_notices_a_change_in_a_chosen_mesh(self):
        batch, _, options = self.start_batch_of_meshes()
        batch.kill()
        batch.wait()
        self.write("m1.obj", "v 9 0 0\n")
        self.write("m2.obj", "ends the endless run")
        self.assertIn("starts afresh", self.graze(*BATCH, *options).stderr)
        self.assertEqual([row["/ball.x"] for row in self.rows("runs.csv")], ["0", "9", "", "3"])

    def test_a_refused_batch_says_why_and_leaves_the_earlier_table(self):
        earlier = self.write("runs.csv", "earlier")
        for options, cause in [
                ("", "needs --vary"), ("--vary speed", "KEY=A,B,C"), ("--vary speed=1,", "empty"),
                ("--vary mass=1 --vary mass=2", "twice"), ("--vary sped=1,2", "sped"),
                ("--vary mass=1 --node /bal", "/ball"),
                (" ".join(f"--vary {key}=0,1,2,3,4,5,6,7,8,9" for key in "abcdefg"), "limit")]:
            self.assertIn(cause, self.graze(*BATCH, *options.split(), code=2).stderr)
            self.assertEqual(earlier.read_text(), "earlier")
            self.assertFalse(self.journal.exists())


main()
