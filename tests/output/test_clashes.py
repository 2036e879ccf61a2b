"""No output replaces an input or another output, however the paths are spelt."""
from workshop import Workshop, main

SCENE = """<Node><Param name="m" value="a.obj"/><include href="part.xml"/>
  <Node><MeshTopology filename="{m}"/><MechanicalObject/></Node></Node>"""
GRID = """<VTKFile><UnstructuredGrid><Piece NumberOfPoints="1"><Points>
  <DataArray type="Float32" format="ascii">0 0 0</DataArray>
</Points></Piece></UnstructuredGrid></VTKFile>"""


class Clashes(Workshop):
    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_each_clash_is_refused_and_changes_nothing(self):
        self.write("s.scn", SCENE)
        self.write("part.xml", "<Node/>")
        self.write("r_frames/000007.vtu", GRID)
        for name in "a.obj", "b.obj", "t.journal":
            self.write(name, "v 0 0 0\n")
        (self.folder / "here").symlink_to(".")
        (self.folder / "ahead").symlink_to("new.csv")
        (self.folder / "c.obj").symlink_to("t.journal")
        self.graze("run", "s.scn", "--checkpoint", "k")
        self.graze("run", "s.scn", "--checkpoint", "k", "--resume", "k")
        before = self.contents()
        for command in ("run --states new.csv --forces here/./new.csv",
                        "run --states new.csv --checkpoint ahead",
                        "run --resume k --states here/k", "run --states here/a.obj",
                        "run --trace part.xml", "run --checkpoint a.obj",
                        "run --record r.pvd --states r_frames/000000.vtu",
                        "run --record r.pvd --set m=r_frames/000007.vtu",
                        "batch --vary m=a.obj,b.obj --out b.obj",
                        "batch --vary m=a.obj,c.obj --out t",
                        "batch --vary m=a.obj --out here/s.scn",
                        "batch --vary m=a.obj --out new.csv --states ahead"):
            with self.subTest(command):
                self.assertRegex(self.graze(*command.split(), "s.scn", code=2).stderr,
                                 "would overwrite|another output")
                self.assertEqual(self.contents(), before)


main()
