<Node name="ball">
  <Param name="height" value="4"/>
  <Spawn index="i" count="2" every="0.01">
    <Node><RigidBody position="{2 * i} {height} 3"/><OBBCollisionModel extents="0.5 0.5 0.5"/></Node>
  </Spawn>
</Node>
