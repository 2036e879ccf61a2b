<!-- A tilted soft block just above the floor. -->
<Node name="Group">
    <RegularGridTopology n="3 2 3" min="-0.5 0 -0.4" max="0.5 0.4 0.4"/>
    <MechanicalObject translation="0.13 0.16 0.07" rotation="3 20 5"/>
    <UniformMass totalMass="3"/>
    <HexahedronFEMForceField youngModulus="4000" poissonRatio="0.3"/>
    <PointCollisionModel contactStiffness="4"/>
</Node>
