"""Scenes that are built in Python, and `python -m graze`."""
import json

import numpy as np
from numpy.testing import assert_allclose

from in_python import PackageTest, graze
from workshop import SOURCE, main

BEAM = """import Sofa
import Sofa.Core
import SofaRuntime

class Pull(Sofa.Core.Controller):
    def __init__(self, *args, **kwargs):
        Sofa.Core.Controller.__init__(self, *args, **kwargs)
        self.node = kwargs["node"]

    def onAnimateBeginEvent(self, event):
        pass  # EVENT

def createScene(root):
    SofaRuntime.importPlugin("Sofa.Component")
    root.gravity = [0, -10, 0]
    root.findData("dt").value = 0.02
    root.addObject("RequiredPlugin", pluginName=["Sofa.Component.Mass", "Sofa.Component.Mapping"])
    beam = root.addChild('a "beam" <&>')
    beam.addObject("EulerImplicitSolver", rayleighMass=0.1)
    beam.addObject("CGLinearSolver", iterations=25, tolerance=1e-9, threshold=1e-9)
    grid = beam.addObject("RegularGridTopology", n=[2, 2, 3], min=[0, 0, 0], max=[1, 1, 2])
    beam.addObject("MechanicalObject", name="dofs", template="Vec3d")
    beam.addObject("UniformMass", totalMass=1)
    beam.addObject("HexahedronFEMForceField", name="fem", youngModulus=100, poissonRatio=0.3)
    beam.addObject("FixedProjectiveConstraint", indices=range(4))
    pass  # BUILD
    root.addObject(Pull(name="pull", node=beam))
"""


class Scenes(PackageTest):
    def run_beam(self, *words, event="pass", build="pass", code=0):
        self.write("beam.py", BEAM.replace("pass  # EVENT", event).replace("pass  # BUILD", build))
        return self.python("-m", "graze", "beam.py", *words, code=code)

    def hash_of(self, done):
        return json.loads(done.stdout)["hash"]

    def test_the_saved_xml_runs_with_the_same_bits(self):
        done = self.run_beam("--save", "beam.scn", "--steps", 5, "--json", build="print('built')")
        self.assertIn("lacks the controller pull", done.stderr)
        self.assertEqual(self.hash_of(done),
                         self.hash_of(self.graze("run", "beam.scn", "--steps", 5, "--json")))

    def test_a_controller_sets_an_attribute_as_an_override_does(self):
        plain, controlled, overridden = map(self.hash_of, (
            self.run_beam("--json"),
            self.run_beam("--json", event="self.node.fem.youngModulus.value = 400"),
            self.run_beam("--json", "--set", "HexahedronFEMForceField.youngModulus=400")))
        self.assertEqual(controlled, overridden)
        self.assertNotEqual(controlled, plain)

    def test_what_is_lacking_is_named_at_its_line(self):
        for line, words, change in (
            (26, "OglSpam", {"build": "beam.addObject('OglSpam')"}),
            (26, '"radius"', {"build": "beam.addObject('SphereCollisionModel', radius=-1)"}),
            (26, "Sofa.Core.ForceField", {"build": "Sofa.Core.ForceField"}),
            (26, "Sofa.Simulation.init", {"build": "Sofa.Simulation.init(root)"}),
            (26, "'Sofa.constants'", {"build": "from Sofa.constants import Key"}),
            (26, "SyntaxError", {"build": "1 +"}),
            (26, '"getMass"', {"build": "beam.getMass()"}),
            (26, "not {}", {"build": "beam.addObject('UniformMass', totalMass={})"}),
            (11, '"force" of MechanicalObject', {"event": "self.node.dofs.force.value"}),
            (11, "applyScale()", {"event": "self.node.dofs.applyScale(1, 2, 3)"}),
            (11, "36 numbers, but 3", {"event": "self.node.dofs.position = [1, 2, 3]"}),
            (11, '"n"', {"event": "self.node.RegularGridTopology.n = [3, 3, 3]"}),
            (11, "Spam", {"event": "self.node.addChild('more').addObject('Spam')"}),
        ):
            with self.subTest(words):
                message = self.run_beam(code=2, **change).stderr.splitlines()[0]
                self.assertRegex(message, f"beam.py:{line}: error: ")
                self.assertIn(words, message)

    def test_a_controller_moves_points_and_adds_and_removes_nodes(self):
        class Feeder(graze.Controller):
            def onAnimateBeginEvent(self, event):
                with root.dots.dofs.position.writeableArray() as positions:
                    positions[:, 0] += event["dt"]
                ball = root.addChild("ball")
                ball.addObject("RigidBody", position=np.array([3 * root.time.value, 9, 0]))
                ball.addObject("SphereCollisionModel")

            def onAnimateEndEvent(self, event):
                if len(root.children) > 3:
                    root.removeChild(root.children[1])

            def onKeypressedEvent(self, event):
                pass

        root = graze.Node("root", dt=1, gravity=[0, 0, 0])
        root.addChild("dots").addObject("MechanicalObject", name="dofs",
                                        position=[[0, 0, 0], [1, 0, 0]])
        root.addObject(Feeder())
        with self.assertWarnsRegex(graze.SceneWarning, "never calls Feeder.onKeypressedEvent"):
            sim = graze.load(root)
        sim.step(5)
        assert_allclose(root["dots.dofs.position"].value[:, 0], [5, 6])
        assert_allclose(sim.bodies().positions[:, 0], [9, 12])
        assert_allclose(root.children[2].RigidBody.position.value, [12, 9, 0])

    def test_a_controller_loses_no_event(self):
        root = graze.Node()
        root.addObject("CollisionPipeline")
        root.addObject(graze.Controller())
        root.addChild("floor").addObject("PlaneCollisionModel", d=-1)
        ball = root.addChild("ball")
        ball.addObject("RigidBody")
        ball.addObject("SphereCollisionModel")
        sim = graze.load(root)
        sim.record_events()
        sim.step(9)
        self.assertEqual([event.kind for event in sim.events], ["begin"])

    def test_links_and_twins(self):
        root = graze.Node()
        source = root.addChild("a").addObject("MechanicalObject", position=[1, 2, 3])
        twin = root.addChild("a")
        copy = twin.addObject("MechanicalObject", position=source.position)
        models = [twin.addObject("SphereCollisionModel", radius=radius) for radius in (1, 2)]
        sim = graze.load(root)
        assert_allclose(copy.position.value, [[1, 2, 3]])
        models[1].active = False
        self.assertEqual(sim.nearest(graze.sphere(0), [1, 2, 9]).distance, 5)

    def test_the_example(self):
        # It falls 5 m in 1 s, and then flies 2 * 3 / 5 s.
        done = self.python("-m", "graze", SOURCE / "docs/examples/fountain.py", "--steps", 300)
        self.assertRegex(done.stdout, r"^thrown at 1.0 s\nthrown at 2.2 s\n300 steps, 3 s, hash ")


main()
