"""Every output of a run in which objects come and go, and their numbers are used again."""
import json
import struct

from workshop import Workshop, main

# Ball i enters at step 50 i. The first stays on the shelf; each other one falls for 90 steps, and
# is then 4 m down. So the fourth takes the number of the second.
FOUNTAIN = """<Node dt="0.01" gravity="0 -10 0"><CollisionPipeline/>
  <Despawn box="-50 -4 -50  50 50 50"/>
  <Node name="shelf"><OBBCollisionModel center="0 -1 0" extents="1 0.5 1"/></Node>
  <Spawn index="i" count="4" every="0.5"><Node name="b{i}">
    <RigidBody position="{3 * i} 0 0" mass="2"/><SphereCollisionModel radius="0.5"/></Node></Spawn>
</Node>"""
LIVING = {0: [], 25: ["/b0"], 120: ["/b0", "/b1", "/b2"], 145: ["/b0", "/b2"],
          160: ["/b0", "/b3", "/b2"], 300: ["/b0"]}
SAMPLES = ("--steps", 300, "--sample", ",".join(map(str, LIVING)))


class ChangingWorld(Workshop):
    def setUp(self):
        super().setUp()
        self.write("s.scn", FOUNTAIN)

    def json(self, *words):
        return json.loads(self.graze(*words, "--json").stdout)

    def test_frames_and_tables_hold_what_exists(self):
        frames = self.json("run", "s.scn", *SAMPLES, "--states", "x.csv", "--forces", "f.csv",
                           "--contacts", "c.csv")["frames"]
        self.assertEqual({frame["step"]: [state["node"] for state in frame["states"]]
                          for frame in frames}, LIVING)
        expected = [(str(step), node) for step, nodes in LIVING.items() for node in nodes]
        for table in "x.csv", "f.csv":
            self.assertEqual([(row["step"], row["node"]) for row in self.rows(table)], expected)
        self.assertAlmostEqual(float(self.rows("f.csv")[-1]["fy"]), 20, delta=0.1)
        self.assertEqual([(row["node_a"], row["node_b"]) for row in self.rows("c.csv")],
                         [("/shelf", "/b0")] * 5)

    def test_the_summary_counts_the_living(self):
        self.assertIn("states 1, models 2,", self.graze("run", "s.scn", "--steps", 300).stdout)

    def test_a_trace_has_a_box_for_each_living_model(self):
        self.graze("run", "s.scn", *SAMPLES, "--trace", "t.boxes")
        trace, at, counts = (self.folder / "t.boxes").read_bytes(), 16, []
        while at < len(trace):
            counts += struct.unpack_from("<I", trace, at)
            at += 4 + 24 * counts[-1]
        self.assertEqual(counts, [1 + len(nodes) for step, nodes in LIVING.items() if step])

    def test_detect_keeps_each_model_at_its_number(self):
        models = self.json("detect", "s.scn", "--step", 145)["models"]
        self.assertEqual([model and model["node"] for model in models],
                         ["/shelf", "/b0", None, "/b2"])

    def test_why_knows_the_nodes_of_its_step(self):
        for node, stage in ("/b0", "contact"), ("/b2", "boxes apart"):
            pairs = self.json("why", "s.scn", "/shelf", node, "--step", 145)["pairs"]
            self.assertEqual([pair["stage"] for pair in pairs], [stage])
        self.assertIn("/b1", self.graze("why", "s.scn", "/shelf", "/b1", "--step", 145,
                                        code=2).stderr)

    def test_check_looks_at_what_will_be_spawned(self):
        self.assertEqual(self.graze("check", "s.scn").stderr, "")
        self.write("s.scn", FOUNTAIN.replace("{3 * i} 0 0", "{3 * i} -0.2 0"))
        self.assertIn("overlaps /shelf", self.graze("check", "s.scn").stderr)

    def test_a_batch_leaves_the_place_of_an_absent_node_empty(self):
        done = self.graze("batch", "s.scn", "--vary", "Node.gravity=0 -10 0,0 0 0", "--steps", 145,
                          "--node", "/b1", "--node", "/typo", "--out", "b.csv")
        self.assertEqual([(row["status"], row["/b1.x"]) for row in self.rows("b.csv")],
                         [("ok", ""), ("ok", "3")])
        self.assertIn("/typo", done.stderr)
        self.assertNotIn("/b1", done.stderr)

    def test_a_resumed_run_gives_the_same_outputs(self):
        whole = self.json("run", "s.scn", "--steps", 200, "--every", 1)
        for pause in 0, 50, 51, 140, 145, 160:
            self.graze("run", "s.scn", "--steps", pause, "--checkpoint", "k")
            resumed = self.json("run", "s.scn", "--steps", 200, "--every", 1, "--resume", "k")
            self.assertEqual(resumed["frames"], whole["frames"][pause:])
            self.assertEqual(resumed["hash"], whole["hash"])

    def test_a_checkpoint_of_another_spawn_is_refused(self):
        self.graze("run", "s.scn", "--steps", 10, "--checkpoint", "k")
        for old, new in ('radius="0.5"', 'radius="0.4"'), ('every="0.5"', 'every="0.6"'):
            self.write("other.scn", FOUNTAIN.replace(old, new))
            self.assertIn("another scene",
                          self.graze("run", "other.scn", "--resume", "k", code=2).stderr)

    def test_the_hopper_neither_jams_nor_grows(self):
        """It gets 30 bodies a second, of which each stays for about 7."""
        sizes = []
        for seconds in 12, 30:
            frames = self.json("run", "hopper", "--time", seconds, "--checkpoint", "k")["frames"]
            self.assertTrue(100 < len(frames[0]["states"]) < 350, len(frames[0]["states"]))
            sizes.append((self.folder / "k").stat().st_size)
        self.assertLess(sizes[1], 1.5 * sizes[0])


main()
