<!-- The stages of detection, and a floor of one triangle. -->
<Node name="Group">
    <BruteForceBroadPhase/>
    <BVHNarrowPhase/>
    <MinProximityIntersection alarmDistance="0.15" contactDistance="0.05"/>
    <Node name="floor">
        <MechanicalObject position="-9 0 -9  -9 0 20  20 0 -9"/>
        <MeshTopology triangles="0 1 2"/>
        <FixedProjectiveConstraint fixAll="1"/>
        <TriangleCollisionModel simulated="0" moving="0" contactStiffness="5"/>
    </Node>
</Node>
