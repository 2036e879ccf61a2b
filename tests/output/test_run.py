"""`graze run`: where it stops, what it samples, and what its tables hold."""
import json

from workshop import Workshop, main

DRIFT = """<Node dt="0.25" gravity="0 0 0">
  <Node name='a,"b"'>
    <EulerExplicitSolver/>
    <MechanicalObject position="0 0 0  2 4 6" velocity="1 0 0  3 0 0"/>
    <UniformMass totalMass="1"/>
  </Node>
  <Node name="body"><RigidBody position="0 9 0" velocity="0 0 2"/><SphereCollisionModel radius="1"/>
  </Node>
</Node>"""

# The crate comes first, so the floor is the second model of their pair.
CRATE = """<Node dt="0.01" gravity="0 -10 0">
  <CollisionPipeline/>
  <Node name="crate"><RigidBody position="0 1 0" mass="3"/><OBBCollisionModel extents="1 1 1"/>
  </Node>
  <Node name="floor"><PlaneCollisionModel normal="0 1 0" d="0"/></Node>
</Node>"""

# A frame of 2 kg rests on a sphere that is mapped 1 m to its side, and at first stands still.
MAPPED = """<Node dt="0.001" gravity="0 0 0">
  <CollisionPipeline/><MinProximityIntersection alarmDistance="0.2" contactDistance="0.1"/>
  <CollisionResponse response="PenalityContactForceField"/>
  <Node name="frame">
    <EulerImplicitSolver/><CGLinearSolver iterations="25" tolerance="1e-12" threshold="1e-20"/>
    <MechanicalObject template="Rigid3d" position="0 0 0 0 0 0 1"/><UniformMass totalMass="2"/>
    <Node name="foot">
      <MechanicalObject position="1 0 0"/><RigidMapping/><SphereCollisionModel radius="0.5"/>
    </Node>
  </Node>
  <Node name="ground">
    <MechanicalObject position="1 -1 0"/>
    <SphereCollisionModel radius="0.5" moving="0" simulated="0"/>
  </Node>
</Node>"""

STIFF = """<Node dt="1" gravity="0 0 0"><Node name="spring">
  <EulerExplicitSolver/><MechanicalObject position="0 0 0  2 0 0"/><UniformMass totalMass="1"/>
  <SpringForceField spring="0 1 1e12 0 1"/>
</Node></Node>"""


def column_sum(rows, name):
    return sum(float(row[name]) for row in rows)


class Run(Workshop):
    def run_json(self, scene, *options, code=0):
        done = self.graze("run", self.write("scene.scn", scene), "--json", *options, code=code)
        return json.loads(done.stdout)

    def sampled(self, *options):
        return [frame["step"] for frame in self.run_json(DRIFT, *options)["frames"]]

    def test_it_stops_at_the_step_or_time_given(self):
        self.assertEqual(self.sampled(), [100])
        self.assertEqual(self.sampled("--steps", 0), [0])
        self.assertEqual(self.sampled("--time", 50), [200])
        self.assertEqual(self.sampled("--time", 0.6), [3])
        self.assertEqual(self.sampled("--time", 50, "--steps", 7), [7])
        self.assertEqual(self.run_json(CRATE, "--time", 0.07)["steps"], 7)

    def test_samples_come_once_each_and_in_order(self):
        self.assertEqual(self.sampled("--sample", "25,0,10,10"), [0, 10, 25])
        self.assertEqual(self.sampled("--every", 40, "--sample", "40,1"), [0, 1, 40, 80])

    def test_a_frame_summarises_each_state(self):
        summary = self.run_json(DRIFT, "--steps", 4)
        self.assertEqual(summary["frames"][0]["states"][0], {
            "node": '/a,"b"', "size": 2, "centroid": [3, 2, 3], "min": [1, 0, 0], "max": [5, 4, 6],
            "velocity": [2, 0, 0]})
        self.assertEqual(list(summary["phases"]), "bounds broad narrow response solve".split())
        self.assertRegex(summary["hash"], "^[0-9a-f]{16}$")
        self.assertIn(summary["hash"], self.graze("run", "scene.scn", "--steps", 4).stdout)

    def test_states_have_a_row_for_each_point_and_body(self):
        self.run_json(DRIFT, "--steps", 4, "--states", "states.csv")
        self.assertEqual((self.folder / "states.csv").read_text().splitlines(), [
            "step,time,node,index,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz",
            '4,1,"/a,""b""",0,1,0,0,,,,,1,0,0,,,',
            '4,1,"/a,""b""",1,5,4,6,,,,,3,0,0,,,',
            "4,1,/body,0,0,9,2,0,0,0,1,0,0,2,0,0,0"])

    def test_the_floor_carries_the_weight_also_of_a_sleeping_body(self):
        self.run_json(CRATE, "--steps", 300, "--contacts", "c.csv", "--forces", "f.csv")
        contacts, (crate,) = self.rows("c.csv"), self.rows("f.csv")
        for row in contacts:
            self.assertEqual([row[key] for key in ("node_a", "node_b", "model_a", "model_b", "ny")],
                             ["/crate", "/floor", "0", "1", "-1"])
        self.assertAlmostEqual(column_sum(contacts, "fy"), -30, delta=0.1)
        self.assertAlmostEqual(float(crate["fy"]), 30, delta=0.1)
        self.assertAlmostEqual(float(crate["tz"]), 0, delta=0.1)

    def test_a_force_on_a_mapped_state_also_turns_the_frame_that_it_follows(self):
        self.run_json(MAPPED, "--steps", 1, "--forces", "forces.csv")
        frame, foot, ground = self.rows("forces.csv")
        push = float(foot["fy"])
        self.assertGreater(push, 0)
        self.assertEqual((float(frame["fy"]), float(ground["fy"])), (push, -push))
        self.assertAlmostEqual(float(frame["tz"]) / push, 1, delta=1e-3)

    def test_a_trace_has_the_boxes_of_every_step(self):
        self.run_json(CRATE, "--steps", 7, "--trace", "boxes")
        frames = json.loads(self.graze("bench", "boxes", "--json").stdout)["frames"]
        self.assertEqual([frame["pairs"] for frame in frames], [0] * 7)

    def test_a_diverging_run_exits_with_1_and_keeps_its_earlier_steps(self):
        summary = self.run_json(STIFF, "--every", 1, "--states", "states.csv", code=1)
        self.assertEqual(summary["status"], "diverged")
        self.assertEqual(len(self.rows("states.csv")), 2 * len(summary["frames"]))
        self.assertGreater(len(summary["frames"]), 1)

    def test_a_refused_run_says_why_and_leaves_earlier_files(self):
        self.write("scene.scn", DRIFT)
        earlier = self.write("states.csv", "earlier")
        for options, cause in [
                ("--sample 1,,2", "0,10,25"), ("--sample -1", "0,10,25"), ("--every 0", "--every"),
                ("--sample 101", "--steps 101"), ("--record run.mp4", ".html or .pvd"),
                ("--forces ./states.csv", "another output"), ("--forces scene.scn", "the scene"),
                ("--forces no/such.csv", "No such file"), ("--checkpoint no/such", "No such file"),
                ("--forces /dev/full", "No space"), ("--trace boxes", "CollisionPipeline"),
                ("--checkpoint-every 1", "needs --checkpoint")]:
            done = self.graze("run", "scene.scn", "--states", earlier, *options.split(), code=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(earlier.read_text(), "earlier")

    def test_a_resumed_run_counts_from_the_start_of_the_scene(self):
        self.run_json(DRIFT, "--steps", 30, "--checkpoint", "saved")
        self.assertEqual(self.sampled("--resume", "saved", "--every", 25), [50, 75, 100])
        done = self.graze("run", "scene.scn", "--resume", "saved", "--steps", 29, code=2)
        self.assertIn("saved: error: the checkpoint is at step 30", done.stderr)


main()
