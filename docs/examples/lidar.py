"""A lidar's depth image of a yard, written as a PGM file: python3 lidar.py [IMAGE.pgm]"""
import sys

import numpy as np

import graze

YARD = """
<Node>
  <Node name="ground"><PlaneCollisionModel normal="0 1 0" d="0"/></Node>
  <Node name="wall"><OBBCollisionModel extents="0.5 2 6" center="8.5 2 0"/></Node>
  <Repeat index="i" count="5">
    <Node name="post{i}">
      <CylinderCollisionModel radius="0.3" halfLength="1.5" center="-4 1.5 {2 * i - 4}"/>
    </Node>
  </Repeat>
  <Node name="rover"><RigidBody position="0 1 0"/><OBBCollisionModel extents="0.5 0.3 0.4"/></Node>
</Node>"""
RANGE = 30  # m


def main(image: str = "depth.pgm") -> None:
    sim = graze.loads(YARD)
    up, around = np.meshgrid(np.radians(np.linspace(16, -16, 65)),
                             np.radians(np.arange(0, 360, 0.5)), indexing="ij")
    beams = np.stack([np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around)], -1)

    sensor = sim.state("/rover").positions[0, :3]
    hits = sim.cast_rays(sensor, RANGE * beams, ignore="/rover")
    depth = RANGE * hits.fraction  # 65 x 720, and inf where nothing answers.

    shades = (255 * (1 - np.minimum(hits.fraction, 1))).astype(np.uint8)
    with open(image, "wb") as file:
        file.write(b"P5 %d %d 255\n" % shades.shape[::-1] + shades.tobytes())
    for way, column in ("ahead", 0), ("behind", 360):
        print(f"{way}: {hits.node[32, column]} at {depth[32, column]:.2f} m")


if __name__ == "__main__":
    main(*sys.argv[1:])
