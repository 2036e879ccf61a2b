"""A planner's collision checks: which way does a plank fit through a door?"""
import numpy as np

import graze

ROOM = """
<Node>
  <Node name="left"><OBBCollisionModel extents="0.1 1 2" center="0 1 -2.4"/></Node>
  <Node name="right"><OBBCollisionModel extents="0.1 1 2" center="0 1 2.4"/></Node>
  <Node name="plank">
    <RigidBody position="-3 1 0"/>
    <OBBCollisionModel extents="1 0.02 0.1"/>
  </Node>
</Node>"""


def main() -> None:
    sim = graze.loads(ROOM)
    plank = graze.box([1, 0.02, 0.1])

    # Many poses in one call: in the doorway, at every degree of yaw.
    yaws = np.arange(91)
    poses = np.zeros((len(yaws), 7))
    poses[:, 1] = 1
    poses[:, 4], poses[:, 6] = np.sin(np.radians(yaws) / 2), np.cos(np.radians(yaws) / 2)
    standing = ~sim.overlap(plank, poses, ignore="/plank").hit
    print(f"it stands in the door up to {yaws[standing].max()} degrees")

    # A sweep checks the whole of a move, and not just samples of it.
    poses[:, 0] = -3
    passing = ~sim.sweep(plank, poses, [6, 0, 0], ignore="/plank").hit
    print(f"it passes through up to {yaws[passing].max()} degrees")

    # A body of the scene, which may be many shapes or a mesh, is moved and asked with no step.
    sim.state("/plank").set(positions=[0, 1, 0.1, 0, 0, 0, 1])
    clearance = sim.between("/plank", "/")
    print(f"{clearance.distance:.2f} m from {clearance.node}")
    sim.state("/plank").set(positions=[0, 1, -0.35, 0, 0, 0, 1])
    print("it hits", *sim.overlap_nodes("/plank").node)


if __name__ == "__main__":
    main()
