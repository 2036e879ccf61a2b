"""The ParaView series, read back with the real VTK."""
import json
import math
import os
from pathlib import Path

from workshop import Workshop, main

# Debian's python3-vtk9 belongs to the system's Python, which may not be the first on PATH.
PYTHON_WITH_VTK = os.environ.get("VTK_PYTHON", "/usr/bin/python3")
VTK_VERTEX, VTK_HEXAHEDRON = 1, 12

CRATE = """<Node dt="0.01" gravity="0 -10 0">
  <CollisionPipeline/>
  <Node name="floor"><PlaneCollisionModel normal="0 1 0" d="0"/></Node>
  <Node name="crate"><RigidBody position="0 1 0" mass="3"/><OBBCollisionModel extents="1 1 1"/>
  </Node>
  <Node name="ball">
    <RigidBody position="5 9 0" velocity="2 0 0"/><SphereCollisionModel radius="1"/>
  </Node>
</Node>"""

SOLIDS = {
    '<SphereCollisionModel radius="2"/>': 4 / 3 * math.pi * 8,
    '<OBBCollisionModel extents="1 2 3"/>': 48,
    '<CapsuleCollisionModel radius="1" halfLength="2"/>': 4 * math.pi + 4 / 3 * math.pi,
    '<CylinderCollisionModel radius="1" halfLength="2"/>': 4 * math.pi,
    '<EllipsoidCollisionModel radii="1 2 3"/>': 4 / 3 * math.pi * 6,
    '<ConvexHullCollisionModel points="0 0 0 1 0 0 0 2 0 0 0 3"/>': 1,
}


def signed_volume(a, b, c):
    return sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3)) / 6


class Series(Workshop):
    def record(self, scene, *options, name="run.pvd"):
        self.write("scene.scn", scene)
        self.graze("run", "scene.scn", "--record", name, *options)
        done = self.call(PYTHON_WITH_VTK, Path(__file__).with_name("read_vtk.py"), name)
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def test_frames_hold_the_states_and_the_contact_forces(self):
        first, last = self.record(CRATE, "--steps", 25, "--sample", "0,25", name='a&"b.pvd')
        self.assertEqual(first["time"], 0)
        self.assertAlmostEqual(last["time"], 0.25)
        self.assertEqual(first["states"]["corners"], [[[0, 1, 0]], [[5, 9, 0]]])
        self.assertEqual(last["states"]["types"], [VTK_VERTEX] * 2)
        self.assertLess(math.dist(last["states"]["velocity"][1], (2, -2.5, 0)), 1e-4)
        self.assertIsNone(first["contacts"])
        self.assertAlmostEqual(sum(y for _, y, _ in last["contacts"]["force"]), 30, delta=0.3)

    def test_solids_are_closed_surfaces_that_face_outwards(self):
        nodes = "".join(f'<Node><RigidBody position="{9 * i} 3 1" rotation="10 20 30"/>{tag}</Node>'
                        for i, tag in enumerate(SOLIDS))
        models = self.record(f"<Node>{nodes}</Node>", "--steps", 0)[0]["models"]
        for index, (tag, volume) in enumerate(SOLIDS.items()):
            found = sum(signed_volume(*corners) for owner, corners
                        in zip(models["owners"], models["corners"]) if owner == index)
            self.assertAlmostEqual(found / volume, 1, delta=0.035, msg=tag)

    def test_a_state_shows_its_volume_mesh(self):
        states = self.record("""<Node><RegularGridTopology n="3 2 2" min="0 0 0" max="2 1 1"/>
            <MechanicalObject/></Node>""", "--steps", 0)[0]["states"]
        self.assertEqual(states["types"], [VTK_HEXAHEDRON] * 2)
        self.assertEqual(states["corners"][1][6], [2, 1, 1])

    def test_a_hanging_bar_has_its_stresses_and_reactions(self):
        """The lower cube carries 4 points of 1 N, and the upper one 8."""
        states = self.record("""<Node gravity="0 -1 0"><StaticSolver/><SparseLDLSolver/>
            <RegularGridTopology n="2 3 2" min="0 0 0" max="1 2 1"/><MechanicalObject/>
            <UniformMass vertexMass="1"/><FixedProjectiveConstraint indices="4 5 10 11"/>
            <HexahedronFEMForceField youngModulus="1e5" poissonRatio="0"/></Node>""",
                             "--steps", 1)[1]["states"]
        self.assertLess(math.dist(states["stress"], (4, 8)), 1e-4)
        self.assertLess(math.dist(sorted(states["point_stress"]), [4] * 4 + [6] * 4 + [8] * 4),
                        1e-4)
        self.assertLess(math.dist(sorted(y for _, y, _ in states["reaction"]), [0] * 8 + [3] * 4),
                        1e-4)

    def test_a_frame_holds_what_exists_at_its_step(self):
        """Each ball leaves after 0.5 s, and the third takes the number of the first."""
        frames = self.record("""<Node dt="0.01" gravity="0 0 0"><Despawn box="-1 -1 -1  9 0.5 1"/>
            <Spawn index="i" count="3" every="0.3"><Node><SphereCollisionModel radius="0.1"/>
            <RigidBody position="{i} 0 0" velocity="0 1 0"/></Node></Spawn></Node>""",
                             "--sample", "0,40,55,70")
        self.assertIsNone(frames[0]["states"])
        for frame, places in zip(frames[1:], ({0: 0, 1: 1}, {1: 1}, {0: 2, 1: 1})):
            states = frame["states"]
            self.assertEqual({owner: corners[0][0] for owner, corners
                              in zip(states["owners"], states["corners"])}, places)
            self.assertEqual(set(frame["models"]["owners"]), set(places))

    def test_a_new_series_replaces_the_old_one_whole(self):
        self.assertEqual(len(self.record(CRATE, "--steps", 5)), 6)
        self.graze("run", "scene.scn", "--record", "run.pvd", "--states", "/dev/full", code=2)
        self.assertEqual(len(os.listdir(self.folder / "run_frames")), 6)
        self.assertEqual(len(self.record(CRATE, "--steps", 2)), 3)
        self.assertEqual(len(os.listdir(self.folder / "run_frames")), 3)
        self.assertEqual(sorted(os.listdir(self.folder)), ["run.pvd", "run_frames", "scene.scn"])


main()
