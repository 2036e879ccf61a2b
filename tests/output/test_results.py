"""Stresses and reactions, against closed forms."""
import json
import math

from workshop import Workshop, main

YOUNG = 1000


def stretched(grid, elements, strain, turn=0, thin=0):
    """A bar along x that is posed with this strain, and then turned about z by so many radians."""
    rest = [(x, y, z) for z in range(grid[2]) for y in range(grid[1]) for x in range(grid[0])]
    posed = [(x * (1 + strain), y * (1 - thin), z * (1 - thin)) for x, y, z in rest]
    cos, sin = math.cos(turn), math.sin(turn)
    posed = [(x * cos - y * sin, x * sin + y * cos, z) for x, y, z in posed]

    def text(points):
        return " ".join(str(number) for point in points for number in point)
    return f"""<Node><RegularGridTopology n="{text([grid])}" min="0 0 0"
        max="{text([[n - 1 for n in grid]])}"/>
        <MechanicalObject position="{text(posed)}" rest_position="{text(rest)}"/>
        {elements}</Node>"""


BAR = """<RegularGridTopology n="2 3 2" min="0 0 0" max="1 2 1"/><MechanicalObject/>
  <UniformMass totalMass="3"/><HexahedronFEMForceField youngModulus="1000" poissonRatio="0.3"/>"""
TOP = 'name="top" indices="4 5 10 11 4"'
IMPLICIT = "<EulerImplicitSolver/><SparseLDLSolver/>"


def vector(row, letter):
    return [float(row[letter + axis]) for axis in "xyz"]


class Results(Workshop):
    def table(self, scene, option, *options):
        self.write("scene.scn", scene)
        self.graze("run", "scene.scn", option, "table.csv", *options)
        return self.rows("table.csv")

    def assert_stress(self, scene, count, expected, share=1e-6):
        rows = self.table(scene, "--stresses", "--steps", 0)
        self.assertEqual([int(row["element"]) for row in rows], list(range(count)))
        for row in rows:
            self.assertAlmostEqual(float(row["stress"]), expected, delta=share * expected,
                                   msg=scene)

    def test_a_linear_solid_has_youngs_modulus_times_its_strain_however_it_is_turned(self):
        material = f'youngModulus="{YOUNG}" poissonRatio="0.3"'
        for tag, turn, share in (
                ('HexahedronFEMForceField method="large"', 2, 1e-6),
                ('HexahedronFEMForceField method="small"', 0, 1e-6),
                ('HexahedronFEMForceFieldAndMass lumpedMass="1"', 1, 1e-6),
                ('FastTetrahedralCorotationalForceField method="polar"', 2, 1e-6),
                ('TetrahedronFEMForceField method="large"', 2, 0.01),
                ("TetrahedralTensorMassForceField", 0, 1e-6)):
            self.assert_stress(stretched((3, 2, 2), f"<{tag} {material}/>", 0.01, turn, 0.003),
                               2, 10, share)

    def test_a_membrane_has_its_stress_whatever_its_thickness(self):
        sheet = f'<TriangleFEMForceField youngModulus="{YOUNG}" poissonRatio="0.25" thickness="0.1"'
        self.assert_stress(stretched((3, 2, 1), sheet + "/>", 1e-4, 1, 0.25e-4), 4, 0.1, 1e-3)
        # In plane strain with the sides held, the deviator is 2 mu times the strain.
        self.assert_stress(stretched((3, 2, 1), sheet + ' planeStrain="1"/>', 1e-4, 1),
                           4, 0.08, 1e-3)

    def test_greens_strain_and_a_hyperelastic_solid_at_a_stretch_of_one_and_a_half(self):
        self.assert_stress(stretched((2, 2, 2), f"""<TetrahedronFEMForceField youngModulus="{YOUNG}"
            poissonRatio="0" computeVonMisesStress="2"/>""", 0.5, 1), 1, YOUNG * 1.25 / 2)
        # Cauchy's stress is F S F' / J, with S = 2 mu E.
        self.assert_stress(stretched((2, 2, 2), """<TetrahedronHyperelasticityFEMForceField
            materialName="StVenantKirchhoff" ParameterSet="100 0"/>""", 0.5, 1), 1, 1.5 * 125)

    def test_a_hanging_bar_pulls_with_its_weight_under_every_solver(self):
        free = "<FreeMotionAnimationLoop/><LinearSolverConstraintCorrection/>"
        damped = '<EulerImplicitSolver rayleighMass="20"/><SparseLDLSolver/>'
        for solver, constraint in (
                (damped, "FixedProjectiveConstraint"),
                ('<StaticSolver maxNbIterationsNewton="9"/><SparseLDLSolver/>',
                 "FixedProjectiveConstraint"),
                ('<RungeKutta4Solver/><UniformVelocityDampingForceField dampingCoefficient="5"/>',
                 "FixedProjectiveConstraint"),
                (free + damped, "FixedProjectiveConstraint"),
                (free + damped, "FixedLagrangianConstraint")):
            top = TOP if "Projective" in constraint else TOP.replace(" 4\"", "\"")
            row, = self.table(f"""<Node dt="0.005" gravity="0 -10 0">{solver}{BAR}
                <{constraint} {top}/></Node>""", "--reactions", "--steps", 600)
            self.assertEqual(row["constraint"], "top")
            self.assertLess(math.dist(vector(row, "f"), (0, 30, 0)), 0.01, solver)

    def test_in_each_step_the_reaction_and_the_weight_change_the_momentum(self):
        self.write("scene.scn", f"""<Node dt="0.01" gravity="4 -10 0">{BAR}<SparseLDLSolver/>
            <EulerImplicitSolver rayleighStiffness="0.01"/>
            <FixedProjectiveConstraint {TOP}/></Node>""")
        frames = json.loads(self.graze("run", "scene.scn", "--reactions", "r.csv", "--every", 1,
                                       "--steps", 20, "--json").stdout)["frames"]
        speeds = [frame["states"][0]["velocity"] for frame in frames]
        for row, before, after in zip(self.rows("r.csv")[1:], speeds, speeds[1:]):
            needed = [3 * ((b - a) / 0.01 - g) for a, b, g in zip(before, after, (4, -10, 0))]
            self.assertLess(math.dist(vector(row, "f"), needed), 1e-8)

    def test_a_clamp_bears_the_moment_of_its_load(self):
        row, = self.table(f"""<Node gravity="0 0 0"><StaticSolver/><SparseLDLSolver/>{BAR}
            <ConstantForceField indices="0 1 6 7" totalForce="1e-3 0 0"/>
            <FixedProjectiveConstraint {TOP}/></Node>""", "--reactions", "--steps", 3)
        self.assertLess(math.dist(vector(row, "t"), (0, 0, -2e-3)), 1e-5)

    def test_a_driven_probe_bears_its_contact_and_gets_no_warning(self):
        for loop, response, correction in (
                ("", "PenalityContactForceField", ""),
                ("<FreeMotionAnimationLoop/>", "FrictionContactConstraint",
                 "<LinearSolverConstraintCorrection/>")):
            self.write("scene.scn", f"""<Node dt="0.01" gravity="0 0 0">{loop}<CollisionPipeline/>
                <MinProximityIntersection alarmDistance="0.3" contactDistance="0.05"/>
                <CollisionResponse response="{response}"/>
                <Node name="ball"><EulerImplicitSolver rayleighMass="20"/><SparseLDLSolver/>
                <MechanicalObject position="0 0 0"/><UniformMass totalMass="1"/>{correction}
                <RestShapeSpringsForceField stiffness="100"/>
                <SphereCollisionModel radius="0.5" contactStiffness="30"/></Node>
                <Node name="probe">{IMPLICIT}<MechanicalObject position="0 1.1 0"/>
                <UniformMass totalMass="1"/>
                <SphereCollisionModel radius="0.5" contactStiffness="30"/>
                <LinearMovementProjectiveConstraint indices="0" keyTimes="0 0.5 9"
                movements="0 0 0  0 -0.2 0  0 -0.2 0"/></Node></Node>""")
            done = self.graze("run", "scene.scn", "--reactions", "r.csv", "--states", "s.csv",
                              "--steps", 300)
            self.assertEqual(done.stderr, "")
            row, = self.rows("r.csv")
            spring = 100 * float(self.rows("s.csv")[0]["y"])
            self.assertLess(spring, -1)
            self.assertAlmostEqual(float(row["fy"]), spring, delta=0.01)
            self.assertAlmostEqual(float(row["dy"]), -0.2)

    def test_asking_changes_no_bit_of_a_plastic_body(self):
        self.write("scene.scn", f"""<Node gravity="30 -10 0">{IMPLICIT}<MechanicalObject/>
            <RegularGridTopology n="2 3 2" min="0 0 0" max="1 2 1"/><UniformMass totalMass="3"/>
            <TetrahedronFEMForceField youngModulus="1000" plasticMaxThreshold="0.02"/>
            <FixedProjectiveConstraint {TOP}/></Node>""")
        asked = "--every", 1, "--stresses", "s.csv", "--reactions", "r.csv"
        hashes = {json.loads(self.graze("run", "scene.scn", "--json", *options).stdout)["hash"]
                  for options in ((), asked)}
        self.assertEqual(len(hashes), 1)

    def test_a_reaction_outlasts_an_edit_at_the_end_of_its_step(self):
        rows = self.table(f"""<Node dt="0.01" gravity="0 -10 0"><Despawn box="-9 -1 -9 9 9 9"/>
            <Node><RigidBody position="5 0 0"/>
            <Node><MechanicalObject position="0 0 0"/></Node></Node>
            <Node>{IMPLICIT}<MechanicalObject position="0 0 0"/><UniformMass totalMass="2"/>
            <FixedProjectiveConstraint/></Node></Node>""", "--reactions", "--every", 1)
        self.assertEqual({round(float(row["fy"]), 9) for row in rows[1:]}, {20})


main()
