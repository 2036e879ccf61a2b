<!-- A stiff slab of 50 points, enough for its tree to have several levels. -->
<Node name="Group">
    <EulerImplicitSolver/>
    <SparseLDLSolver template="CompressedRowSparseMatrixMat3x3d"/>
    <RegularGridTopology n="5 2 5" min="-0.5 0 -0.43" max="0.5 0.04 0.43"/>
    <MechanicalObject translation="0.13 0.09 0.07" rotation="1 20 2"/>
    <UniformMass totalMass="3"/>
    <HexahedronFEMForceField youngModulus="30000" poissonRatio="0.3"/>
    <PointCollisionModel/>
    <LinearSolverConstraintCorrection/>
</Node>
