"""The files of SOFA's exporters. Names and numbers are those that SOFA 25.12 writes."""
import gzip
import json
import math
from xml.etree import ElementTree

from workshop import Workshop, main

SCENE = """<Node dt="0.02" gravity="0 -10 0"><Node name="body">
<EulerImplicitSolver/><CGLinearSolver iterations="100" tolerance="1e-12" threshold="1e-20"/>
<MeshTopology position="0 0 0 1 0 0 0 1 0 0 0 1 1 1 1" tetrahedra="0 1 2 3 1 2 3 4"/>
<MechanicalObject name="d"/><UniformMass totalMass="5"/><FixedProjectiveConstraint indices="0 1 2"/>
<TetrahedronFEMForceField name="fem" youngModulus="100" poissonRatio="0.3"
    computeVonMisesStress="2"/>
{}</Node></Node>"""


class Exporters(Workshop):
    def export(self, tags, *options, code=0):
        self.write("scene.scn", SCENE.format(tags))
        return self.graze("run", "scene.scn", "--steps", 5, "--export-dir", "out", *options,
                          code=code)

    def files(self):
        top = self.folder / "out"
        return sorted(str(path.relative_to(top)) for path in top.rglob("*") if path.is_file())

    def text(self, name):
        return (self.folder / "out" / name).read_text()

    def array(self, file, name):
        found, = (array for array in ElementTree.fromstring(self.text(file)).iter("DataArray")
                  if array.get("Name") == name)
        return [float(word) for word in found.text.split()]

    def test_file_names(self):
        self.export("""<VTKExporter filename="x" exportEveryNumberOfSteps="2" exportAtBegin="1"
            exportAtEnd="1"/><VTKExporter filename="e.vtu" exportEveryNumberOfSteps="2"/>
            <VTKExporter filename="old.vtk" XMLformat="0" exportEveryNumberOfSteps="2"/>
            <MeshExporter filename="n%n" format="obj" exportAtEnd="1"/>
            <VTKExporter filename="one" overwrite="1" exportEveryNumberOfSteps="2"/>
            <VTKExporter name="named" exportAtBegin="1"/>
            <VTKExporter filename="off" exportAtBegin="1" enable="0"/>
            <MeshExporter filename="/a/b/%p-%e" format="gmsh" exportEveryNumberOfSteps="2"/>
            <STLExporter filename="s" exportAtEnd="1"/>""")
        self.assertEqual(self.files(), "a/b/5-200001.gmsh a/b/5-200002.gmsh e0.vtu e1.vtu "
                         "n0.obj named0.vtu old_0.vtk old_1.vtk one.vtu s.stl x0.vtu x1.vtu "
                         "x2.vtu x3.vtu".split())

    def test_fields_have_sofas_values(self):
        self.export("""<VTKExporter filename="x" tetras="1" exportEveryNumberOfSteps="2"
            pointsDataFields="a&amp;b=fem.vonMisesPerNode d.velocity d.force"
            cellsDataFields="fem.vonMisesPerElement"/>""")
        for name, last in (("a&b", [0.792653, 0.791822, 0.791822, 0.791822, 0.79099]),
                           ("vonMisesPerElement", [0] * 9 + [0.792653, 0.79099]),
                           ("velocity", [-2.22638e-06, -0.397955, 0.00202567]),
                           ("force", [-1.41681e-05, -9.97441, 0.0254316])):
            self.assertLess(math.dist(self.array("x0.vtu", name)[-len(last):], last), 1e-5, name)

    def test_each_mesh_loads_again(self):
        self.export("""<MeshExporter filename="m" exportAtEnd="1"/>
            <STLExporter filename="text" exportAtEnd="1"/>
            <STLExporter filename="binary" binaryformat="0" exportAtEnd="1" quad="0 1 3 4"/>""")
        for loader, name, triangles in (("VTK", "m.vtu", 7), ("VTK", "m.vtk", 7),
                                        ("Gmsh", "m.gmsh", 7), ("OBJ", "m.obj", 7),
                                        ("STL", "text.stl", 7), ("STL", "binary.stl", 2)):
            self.write("again.scn", f"""<Node><CollisionPipeline/>
                <Mesh{loader}Loader name="file" filename="out/{name}"/><MeshTopology src="@file"/>
                <MechanicalObject src="@file"/><TriangleCollisionModel/></Node>""")
            model, = json.loads(self.graze("detect", "again.scn", "--json").stdout)["models"]
            self.assertEqual(model["elements"], triangles, name)
        self.assertEqual((self.folder / "out/binary.stl").stat().st_size, 84 + 2 * 50)
        self.assertEqual(self.text("m.ele"), "2 4 0\n1 1 2 4 3\n2 2 3 5 4\n")
        self.assertEqual(len(self.text("m.face").splitlines()), 1 + 6)
        self.assertEqual(len(self.text("m.mesh").splitlines()), 3 + 5 + 2 + 6)

    def test_tetgen_elements_have_one_handedness(self):
        self.write("flipped.scn", SCENE.replace("1 2 3 4", "1 2 4 3").format(
            '<MeshExporter filename="m" format="tetgen" exportAtBegin="1"/>'))
        self.graze("run", "flipped.scn", "--steps", 1, "--export-dir", "out")
        self.assertEqual(self.text("m.ele"), "2 4 0\n1 1 2 4 3\n2 2 3 5 4\n")

    def test_states_and_tracks(self):
        self.export("""<WriteState filename="a.txt" period="0.04" writeV="1"/>
            <WriteState filename="a.txt.gz" period="0.04" writeV="1"/>
            <WriteState filename="b.txt" time="0.02 0.07"/><WriteState filename="c.txt"/>
            <Monitor name="tip" indices="4 0" ExportVelocities="1"/>""")
        for name, times in (("a", [0, 0.04, 0.08]), ("b", [0.02, 0.08]),
                            ("c", [0, 0.02, 0.04, 0.06, 0.08])):
            lines = self.text(f"{name}.txt").splitlines()
            self.assertEqual([round(float(line[2:]), 9) for line in lines if "T=" in line], times)
        self.assertAlmostEqual(float(self.text("a.txt").split()[-2]), -0.78985, delta=1e-5)
        self.assertEqual(gzip.decompress((self.folder / "out/a.txt.gz").read_bytes()).decode(),
                         self.text("a.txt"))
        rows = [line.split("\t") for line in self.text("tip_v.txt").splitlines()[2:]]
        self.assertEqual([row[2] for row in rows], ["0 0 0"] * 5)
        self.assertAlmostEqual(float(rows[1][1].split()[1]), -0.397955, delta=1e-6)

    def test_a_resumed_run_goes_on_with_the_numbers(self):
        tag = '<VTKExporter filename="x" exportEveryNumberOfSteps="2" pointsDataFields="d.force"/>'
        self.export(tag)
        whole = {name: self.text(name) for name in self.files()}
        (self.folder / "out/x1.vtu").unlink()
        self.graze("run", "scene.scn", "--steps", 2, "--checkpoint", "c")
        self.export(tag, "--resume", "c")
        self.assertEqual({name: self.text(name) for name in self.files()}, whole)

    def test_a_cut_mesh_is_written_as_it_is_then(self):
        self.write("cut.scn", """<Node dt="0.01"><EulerExplicitSolver/>
            <TetrahedronSetTopologyContainer position="0 0 0 1 0 0 0 1 0 0 0 1 1 1 1"
            tetrahedra="0 1 2 3 1 2 3 4"/><MechanicalObject/>
            <DiagonalMass massDensity="1"/><TetrahedronFEMForceField name="fem"/>
            <TopologicalChangeProcessor useDataInputs="1" timeToRemove="0.02"
            tetrahedraToRemove="1"/>
            <VTKExporter filename="x" edges="0" tetras="1" exportAtBegin="1" exportAtEnd="1"
            cellsDataFields="s=fem.vonMisesPerElement"/></Node>""")
        self.graze("run", "cut.scn", "--steps", 5, "--export-dir", "out")
        self.assertEqual([len(self.array(name, "s")) for name in self.files()], [2, 1])

    def test_what_cannot_be_written_is_refused_before_the_first_step(self):
        self.write("elsewhere/kept", "kept")
        (self.folder / "out").mkdir()
        (self.folder / "out/link").symlink_to("../elsewhere")
        for tags, cause in (
                ('<WriteState filename="../x"/>', "would lead out"),
                ('<WriteState filename="link/kept"/>', "symbolic link"),
                ('<WriteState filename="states.csv"/>', "another output"),
                ('<Monitor indices="5" ExportPositions="1"/>', "holds 5"),
                ('<STLExporter exportAtEnd="1" triangle="0 1 5"/>', "have point 5"),
                ('<VTKExporter exportAtEnd="1" pointsDataFields="d.speed"/>', "no such list"),
                ('<VTKExporter exportAtEnd="1" cellsDataFields="fem.vonMisesPerElement"/>',
                 "9 cells"),
                ('<VTKExporter exportAtEnd="1"/>' * 2, "its own file name")):
            done = self.export(tags, "--states", "out/states.csv", code=2)
            self.assertRegex(done.stderr, f"(?s)scene.scn:7: error: .*{cause}")
            self.assertEqual(done.stdout, "")
            self.assertIn("--export-dir", self.graze("run", "scene.scn").stderr)
        self.assertEqual([path.read_text() for path in (self.folder / "elsewhere").iterdir()],
                         ["kept"])

    def test_a_picture_is_not_exported_and_says_so(self):
        done = self.export("""<Node><OglModel name="v"/><IdentityMapping/>
            <STLExporter position="@v.position" exportAtEnd="1"/></Node>""")
        self.assertIn("visual models", done.stderr)


main()
