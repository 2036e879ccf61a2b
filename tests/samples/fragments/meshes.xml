<Repeat index="i" count="2">
  <Node>
    <RigidBody position="{4 + 3 * i} 2 0"/>
    <ConvexHullCollisionModel points="0 0 0  1 0 0  0 1 0  0 0 1"/>
  </Node>
</Repeat>
<Node name="ball">
  <TriangleCollisionModel position="3 1 -2  9 1 -2  6 1 4" triangles="0 2 1" scale="1.1"/>
</Node>
