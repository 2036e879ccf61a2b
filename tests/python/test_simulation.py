"""The package as a user meets it."""
import gc
import json
import multiprocessing
import os
import pickle
import signal
import threading

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from in_python import PackageTest, graze
from workshop import SOURCE, main

YARD = """<Node dt="0.01" gravity="0 -10 0">
  <CollisionPipeline/>
  <Node name="floor"><PlaneCollisionModel normal="0 1 0" d="0" layer="ground"/></Node>
  <Repeat index="i" count="3">
    <Node name="bäll{i}">
      <RigidBody position="{4 * i} 1 0" mass="2"/><SphereCollisionModel layer="toys"/>
    </Node>
  </Repeat>
</Node>"""
BALL = "<Node name='new'><RigidBody position='0 9 0'/><SphereCollisionModel/></Node>"
inherited = None


def step_inherited(steps):
    inherited.step(steps)
    found = inherited.hash, inherited.cast_rays(np.zeros((999, 3)), [0, 1, 0]).fraction.shape
    inherited.close()
    return found


class Stepping(PackageTest):
    def test_a_run_has_the_bits_of_the_command_line(self):
        sim = graze.load("pyramid", threads=1, overrides={"Node.gravity": [0, -3.5, 0]})
        sim.step(9)
        run = self.graze("run", "pyramid", "--steps", 9, "--set", "Node.gravity=0 -3.5 0", "--json")
        self.assertEqual(f"{sim.hash:016x}", json.loads(run.stdout)["hash"])

    def test_a_view_follows_the_run_and_outlives_it(self):
        sim = graze.loads(YARD, overrides={"Node.gravity": (0, 0, 0)})
        state = sim.state("/bäll1")
        view = state.positions
        state.velocities = [0, 1, 0, 0, 0, 0]
        sim.step(50)
        assert_allclose(view, [[4, 1.5, 0, 0, 0, 0, 1]], atol=1e-6)
        with self.assertRaises(ValueError):
            view[0, 0] = 1
        last = view.copy()
        sim.add("/",
                f"<Repeat index='k' count='999'>{BALL.replace('0 9 0', '{9 * k} 9 0')}</Repeat>")
        sim.step(10)
        self.assertAlmostEqual(state.positions[0, 1], 1.6, 5)
        sim.close()
        with self.assertRaisesRegex(graze.Error, "closed"):
            sim.step()
        del sim, state
        gc.collect()
        assert_array_equal(view, last)

    def test_a_state_never_turns_into_the_one_that_takes_its_number(self):
        sim = graze.loads(YARD)
        state, saved = sim.state("/bäll0"), sim.save()
        sim.remove("/bäll0")
        sim.add("/", BALL)
        self.assertEqual([each.node for each in sim.states()], ["/new", "/bäll1", "/bäll2"])
        with self.assertRaisesRegex(graze.Error, "bäll0"):
            state.positions
        sim.restore(saved)
        self.assertEqual(state.positions[0, 1], 1)

    def test_bodies_are_read_moved_and_pushed_together(self):
        sim = graze.loads(YARD)
        sim.set("Node.gravity", np.zeros(3))
        bodies = sim.bodies()
        bodies.positions = bodies.positions + [0, 5, 0, 0, 0, 0, 1]
        bodies.apply_force([[200, 0, 0], [400, 0, 0], [0, 0, 0]])
        bodies[2].apply_force([600, 0, 0], point=0)
        sim.step()
        assert_allclose(bodies.velocities[:, 0], [1, 2, 3], rtol=1e-5)
        assert_allclose(bodies.positions[:, [1, 6]], [[6, 1]] * 3)
        before, bad = sim.hash, bodies.positions + 1
        bad[2, 3:] = 0
        with self.assertRaisesRegex(graze.Error, "orientation"):
            bodies.positions = bad
        self.assertEqual(sim.hash, before)

    def test_contacts_carry_the_weight(self):
        sim = graze.loads(YARD)
        self.assertEqual(len(sim.contacts()), 0)
        sim.step(20)
        contacts = sim.contacts()
        self.assertEqual(contacts["nodes"].tolist(), [["/floor", f"/bäll{i}"] for i in range(3)])
        assert_array_equal(contacts["models"], [[0, 1], [0, 2], [0, 3]])
        assert_allclose(contacts["force"][:, 1], 20, rtol=0.02)
        assert_array_equal(sim.contact(2)["position"], contacts["position"][2])

    def test_an_error_has_its_file_line_and_cause_also_after_pickling(self):
        with self.assertRaises(graze.Error) as caught:
            graze.load(self.write("bad.scn", "<Node>\n\n<RigidBdy/></Node>"))
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.file, error.line), (str(self.folder / "bad.scn"), 3))
        self.assertIn("RigidBdy", error.cause)
        self.assertIn("RigidBody", error.hint)
        with self.assertWarnsRegex(graze.SceneWarning, "colour"):
            graze.loads("<Node><MechanicalObject colour='1'/></Node>")

    def test_what_c_would_misread_is_refused(self):
        sim = graze.loads(YARD)
        for call in (lambda: sim.step(-1), lambda: sim.remove("/floor\0x"), lambda: sim.state(-1),
                     lambda: sim.cast_rays([0, 0], [0, 0]),
                     lambda: sim.bodies().set(np.ones((2, 7))),
                     lambda: sim.cast_rays(np.ones((2, 3)), np.ones((3, 3)))):
            self.assertRaises(ValueError, call)
        self.assertRaises(TypeError, pickle.dumps, sim)
        self.assertRaises(graze.Error, sim.restore, b"")

    def test_other_threads_run_during_a_call(self):
        # With so long an interval a thread never has to give way, unless a call lets go.
        self.python("-c", """if True:
            import sys, threading, graze
            sim, seen, go = graze.load("pyramid", threads=1), [], threading.Event()
            other = threading.Thread(target=lambda: go.wait() and seen.append(1))
            other.start()
            sys.setswitchinterval(1000)
            go.set()
            for _ in range(10000):
                seen or sim.step()
            assert seen""")

    def test_threads_take_turns_on_one_simulation(self):
        shared, alone = graze.load("pyramid"), graze.load("pyramid")
        threads = [threading.Thread(target=shared.step, args=(5,)) for _ in range(4)]
        for action in threading.Thread.start, threading.Thread.join:
            list(map(action, threads))
        alone.step(20)
        self.assertEqual(shared.hash, alone.hash)

    def test_a_signal_ends_a_long_run(self):
        sim = graze.loads(YARD)
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        self.addCleanup(signal.signal, signal.SIGINT,
                        signal.signal(signal.SIGINT, signal.default_int_handler))
        self.assertRaises(KeyboardInterrupt, sim.step, 10 ** 12)

    def test_a_forked_process_goes_on_with_the_same_bits(self):
        global inherited
        inherited = graze.load("pyramid", threads=3)
        inherited.cast_rays(np.zeros((9999, 3)), [0, 1, 0])  # Starts its threads.
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            children = pool.map_async(step_inherited, [4] * 4, 1).get(120)
        self.assertEqual(children, [step_inherited(4)] * 4)


class Asking(PackageTest):
    def setUp(self):
        super().setUp()
        self.sim = graze.loads(YARD)

    def test_rays_broadcast_and_take_any_layout(self):
        origins = np.array([[0, 4, 6], [5, 5, 5], [0, 0, 0]], np.float32).T
        hits = self.sim.cast_rays(origins, [[[0, -10, 0]], [[0, 10, 0]]])
        assert_allclose(hits.fraction, [[0.3, 0.3, 0.5], [np.inf] * 3])
        self.assertEqual(hits.node.tolist(), [["/bäll0", "/bäll1", "/floor"], [None] * 3])
        one = self.sim.cast_rays([0, 5, 0], [0, -10, 0], layers="ground")
        self.assertEqual((one.hit, one.node, one.fraction, one.normal.tolist()),
                         (True, "/floor", 0.5, [0, 1, 0]))
        self.assertFalse(self.sim.cast_rays([0, 5, 0], [0, -10, 0], only=[]).hit)
        self.assertEqual(self.sim.cast_rays([], []).node.shape, (0,))
        self.sim.remove("/bäll0")
        with self.assertRaisesRegex(graze.Error, "edited"):
            hits.node

    def test_each_shape_is_swept_and_measured(self):
        for shape, below in ((graze.sphere([1, 2]), [1, 2]), (graze.box([3, 1, 3]), 1),
                             (graze.capsule(1, 2), 3),
                             (graze.cylinder(1, 2), 2), (graze.ellipsoid([1, 2, 3]), 2),
                             (graze.hull([[0, -3, 0], [1, 0, 0], [0, 0, 1]]), 3)):
            gap = 5 - np.array(below)
            assert_allclose(self.sim.nearest(shape, [50, 5, 0]).distance, gap)
            assert_allclose(self.sim.sweep(shape, [50, 5, 0, 0, 0, 0, 1], [0, -10, 0]).fraction,
                            gap / 10)
        self.assertIsNone(self.sim.nearest(graze.sphere(1), [50, 5, 0], reach=1).node)

    def test_overlaps_and_distances_see_a_pose_that_was_just_set(self):
        found = self.sim.overlap(graze.sphere(1.5), [[0, 9, 0], [2, 1.6, 0]])
        self.assertEqual((found.hit.tolist(), found.query.tolist(), found.node.tolist()),
                         ([False, True], [1, 1], ["/bäll0", "/bäll1"]))
        assert_allclose(self.sim.between("/bäll0", ["/bäll1", "/bäll2"]).distance, [2, 6])
        self.assertFalse(self.sim.overlap_nodes("/bäll0", ignore="/floor"))
        self.sim.state("/bäll0").set([7, 1, 0, 0, 0, 0, 1], point=0)
        self.assertEqual(self.sim.overlap_nodes("/bäll0", layers=["toys"]).node.tolist(),
                         ["/bäll2"])
        self.assertEqual(self.sim.between("/bäll0", "/").nodes.tolist(), ["/bäll0", "/bäll2"])

    def test_a_broad_phase_finds_every_pair(self):
        low = np.random.default_rng(1).uniform(0, 9, (200, 3))
        meet = np.all((low[:, None] <= low + 1) & (low <= low[:, None] + 1), axis=-1)
        assert_array_equal(graze.BroadPhase().find_pairs(low, low + 1),
                           np.argwhere(np.triu(meet, 1)))
        self.assertEqual(len(graze.BroadPhase().find_pairs(low, low + 1, static=True)), 0)

    def test_volumes_are_fitted_and_tested(self):
        shapes, corners = graze.geometry, np.indices((2, 2, 2)).reshape(3, -1).T * [2, 4, 4]
        for fit in shapes.fit_centroid_sphere, shapes.fit_smallest_sphere:
            self.assertAlmostEqual(fit(corners).radius, 3)
        assert_allclose(sorted(shapes.fit_obb(corners).extents), [1, 2, 2])
        assert_allclose(shapes.refit_aabb(shapes.fit_aabb(corners), [1, 0, 0, 0, 0, 0, 1]).max,
                        [3, 4, 4])
        for fit in (shapes.fit_smallest_sphere, shapes.fit_aabb, shapes.fit_obb,
                    shapes.fit_ellipsoid):
            self.assertEqual([shapes.overlap(fit(corners), fit(corners + by)) for by in (1, 9)],
                             [True, False])
        self.assertRaises(graze.Error, shapes.fit_aabb, [])


class Examples(PackageTest):
    def example(self, name):
        return self.python(SOURCE / "docs/examples" / name).stdout

    def test_the_lidar(self):
        self.assertEqual(self.example("lidar.py"),
                         "ahead: /wall at 8.00 m\nbehind: /post2 at 3.70 m\n")
        self.assertEqual((self.folder / "depth.pgm").stat().st_size,
                         len("P5 720 65 255\n") + 720 * 65)

    def test_the_planner(self):
        # Standing needs 0.1 (1 + sin) / cos < 0.4, and passing sin + 0.1 cos < 0.4.
        self.assertEqual(self.example("planner.py").splitlines(), [
            "it stands in the door up to 61 degrees", "it passes through up to 17 degrees",
            "0.20 m from /right", "it hits /left"])

    def test_the_episodes(self):
        # v^2 = 2 mu g s = 30
        self.assertEqual(self.example("episodes.py"), "throw at 5.5 m/s\na replay is exact: True\n")


main()
