<Node name="ground">
  <MeshTopology position="-4 0 -4  -4 0 9  9 0 -4" triangles="0 1 2"/>
  <MechanicalObject/>
  <TriangleCollisionModel simulated="0" moving="0" contactStiffness="100"/>
</Node>
