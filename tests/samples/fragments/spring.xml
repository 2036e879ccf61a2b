<Node name="ball">
  <EulerImplicitSolver/>
  <CGLinearSolver iterations="10" tolerance="1e-9" threshold="1e-9"/>
  <MechanicalObject name="points" position="0 5 0  1 5 0"/>
  <UniformMass totalMass="1"/>
  <FixedProjectiveConstraint indices="0"/>
  <SpringForceField spring="0 1 100 0.1 1"/>
</Node>
