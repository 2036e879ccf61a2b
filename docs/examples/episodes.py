"""Episodes that each start from one snapshot: learn the throw that slides a puck 3 m."""
import graze

RINK = """
<Node dt="0.01" gravity="0 -10 0">
  <CollisionPipeline/>
  <Node name="floor"><PlaneCollisionModel normal="0 1 0" d="0"/></Node>
  <Node name="puck">
    <RigidBody position="0 0.06 0"/>
    <OBBCollisionModel extents="0.2 0.05 0.2"/>
  </Node>
</Node>"""


def main() -> None:
    sim = graze.loads(RINK, threads=1)
    sim.step(30)  # Let it settle, once.
    start, puck = sim.save(), sim.state("/puck")

    def episode(speed: float) -> float:
        sim.restore(start)
        puck.set(velocities=[speed, 0, 0, 0, 0, 0])
        sim.step(200)
        return float(puck.positions[0, 0])

    low, high = 0.0, 10.0
    while high - low > 0.01:
        middle = (low + high) / 2
        low, high = (middle, high) if episode(middle) < 3 else (low, middle)
    print(f"throw at {high:.1f} m/s")
    print("a replay is exact:", (episode(high), sim.hash) == (episode(high), sim.hash))


if __name__ == "__main__":
    main()
