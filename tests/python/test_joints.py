"""Joints and events, as Python reads them."""
from in_python import PackageTest, graze
from workshop import main

SCENE = """<Node dt="0.01"><CollisionPipeline/><Node name="floor"><PlaneCollisionModel/></Node>
<Node name="ball"><RigidBody position="0 1 0" mass="2"/><SphereCollisionModel radius="0.5"/></Node>
<FixedJoint name="hook" body2="@/ball" anchor="0 1 0"/></Node>"""


class Joints(PackageTest):
    def test_a_joint_bears_its_load_and_the_events_of_a_long_step_are_all_kept(self):
        sim = graze.loads(SCENE)
        sim.record_events()
        sim.step(5)
        self.assertAlmostEqual(sim.joint("/hook").force[1], 2 * 9.81, places=6)
        sim.set("/hook.breakForce", 10)
        sim.step(100)
        self.assertEqual([(each.kind, each.a, each.b) for each in sim.events],
                         [("break", "/hook", ""), ("begin", "/floor", "/ball")])
        self.assertEqual([(each.path, each.broken) for each in sim.joints()], [("/hook", True)])


main()
