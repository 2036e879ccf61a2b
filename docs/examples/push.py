"""Pushes a crate along the floor, and reads the force with which the floor answers."""
import graze

SCENE = """
<Node dt="0.01" gravity="0 -10 0">
  <CollisionPipeline/>
  <Node name="floor"><PlaneCollisionModel normal="0 1 0" d="0"/></Node>
  <Node name="crate">
    <RigidBody position="0 0.25 0" mass="2"/>
    <OBBCollisionModel extents="0.5 0.25 0.5"/>
  </Node>
</Node>"""


def main() -> None:
    sim = graze.loads(SCENE, "crate.scn")
    crate = sim.state("/crate")
    for _ in range(100):
        crate.apply_force([14, 0, 0])
        sim.step()
    # On the second model of each contact, which is the crate.
    friction, support, _ = sim.contacts()["force"].sum(axis=0)
    print(f"speed {crate.velocities[0, 0]:.1f} m/s, "
          f"friction {friction:.1f} N, support {support:.1f} N")


if __name__ == "__main__":
    main()
