<!-- What pair.trace was recorded from: two boxes that overlap, and a step later do not. -->
<Node dt="1" gravity="0 0 0">
  <CollisionPipeline/>
  <Node><MechanicalObject/><SphereCollisionModel/></Node>
  <Node>
    <EulerExplicitSolver/>
    <MechanicalObject position="1 0 0" velocity="5 0 0"/>
    <UniformMass totalMass="1"/>
    <SphereCollisionModel/>
  </Node>
</Node>
