<!-- A soft beam, fixed at one end. It has no symmetry, which would hide faults. -->
<Node name="Group">
    <RegularGridTopology n="3 2 2" min="0 0 0" max="1.3 0.4 0.5"/>
    <MechanicalObject/>
    <UniformMass totalMass="6"/>
    <TetrahedronFEMForceField youngModulus="400" poissonRatio="0.3"/>
    <ConstantForceField indices="11" forces="1 0 3"/>
    <FixedProjectiveConstraint indices="0 3 6 9"/>
</Node>
