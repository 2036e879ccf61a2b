"""The manual's examples run as written, its links lead somewhere, and its reference is current.

A fenced block with a file name after its language is saved under that name. In a `console` block,
each `$` line is run, and must print the lines under it in order; `...` matches anything.
"""
import os
import re
import subprocess

from workshop import GRAZE, SOURCE, Workshop, main

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


class Manual(Workshop):
    def run_example(self, command, expected):
        done = subprocess.run(command, shell=True, cwd=self.folder, text=True, timeout=600,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              env={**os.environ, "PATH": f"{GRAZE.parent}:{os.environ['PATH']}"})
        fails = any(": error: " in line or "FAILED" in line for line in expected)
        self.assertEqual(done.returncode != 0, fails, f"{command}\n{done.stdout}")
        printed = iter(done.stdout.splitlines())
        for line in expected:
            pattern = ".*".join(map(re.escape, line.split("...")))
            self.assertTrue(any(re.fullmatch(pattern, other) for other in printed),
                            f"{command}\nlacks: {line}\n{done.stdout}")

    def follow(self, page):
        commands = 0
        for language, name, text in BLOCK.findall((SOURCE / "docs" / page).read_text()):
            if name:
                self.write(name, text)
            elif language == "console":
                for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                    command, *expected = example.splitlines()
                    self.run_example(command, expected)
                    commands += 1
        self.assertGreater(commands, 3)

    def test_the_scene_tutorial(self):
        self.follow("tutorial.md")
        rows = self.rows("friction.csv")
        self.assertEqual(len(rows), 10)
        # With much friction the crate stops short of the pins, after v^2 / (2 mu g).
        self.assertAlmostEqual(float(rows[8]["/crate.x"]), 25 / (2 * 0.9 * 9.81), delta=0.05)

    def test_the_page_on_joints(self):
        self.follow("joints.md")

    def test_the_recipes_for_deformable_bodies(self):
        self.follow("deformable-bodies.md")
        pulls = [row for row in self.rows("curve.csv") if row["constraint"] == "grip"]
        self.assertEqual(len(pulls), 3 * 11)
        for row in pulls:
            free_bar = float(row["young"]) * 0.02 ** 2 * float(row["dx"]) / 0.1
            self.assertAlmostEqual(float(row["fx"]), free_bar, delta=0.02 * free_bar)
        loads = [float(row["fy"]) for row in self.rows("jaws.csv")
                 if row["squeeze"] == "0.003" and row["node"] in ("/jaw0", "/jaw1")]
        self.assertAlmostEqual(sum(loads), -0.2 * 9.81, delta=0.02)

    def test_the_plugin_tutorial(self):
        self.follow("writing-a-broad-phase.md")

    def test_the_page_of_each_other_kind_of_plugin(self):
        for kind in ("a-narrow-phase", "an-intersection-method", "a-response", "a-shape",
                     "a-controller", "a-force"):
            with self.subTest(kind):
                self.follow(f"writing-{kind}.md")

    def test_the_page_on_debugging(self):
        self.follow("debugging-a-plugin.md")

    def test_the_queries(self):
        self.follow("queries.md")

    def test_the_generated_pages_are_current(self):
        self.call(SOURCE / "scripts/generate-docs", "--check", GRAZE)

    def test_every_link_to_a_section_finds_its_heading(self):
        for page in [SOURCE / "README.md", *(SOURCE / "docs").glob("*.md")]:
            for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text()):
                headings = re.findall(r"^#+ (.*)", (page.parent / (file or page.name)).read_text(),
                                      re.M)
                anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
                           for text in headings]
                self.assertTrue(anchor in anchors, f"{page.name} links to {file}#{anchor}")

    def test_every_link_leads_to_a_file_and_every_page_is_linked(self):
        linked = set()
        for page in [SOURCE / "README.md", *(SOURCE / "docs").glob("*.md")]:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page}: {target}")
                linked.add((page.parent / target).resolve())
        self.assertEqual(set((SOURCE / "docs").glob("*.md")) - linked, set())

    def test_the_schema_accepts_every_scene_and_refuses_a_misspelling(self):
        self.write("graze.xsd", self.graze("schema").stdout)
        validate = ("xmllint", "--noout", "--schema", "graze.xsd")
        self.call(*validate, *(SOURCE / "scenes").glob("*.scn"))
        self.call(*validate, self.write("good.scn", """<Node><OglModel anything="1"/>
            <SphereCollisionModel moving="TRUE" simulated="0"/></Node>"""))
        for text in ("<RigidBdy/>", "<RigidBody mas='1'/>", "<RigidBody motion='still'/>",
                     "<UniformMass totalMas='1'/>", "<Node gravty='0 0 0'/>",
                     "<SphereCollisionModel moving='maybe'/>"):
            self.call(*validate, self.write("bad.scn", f"<Node>{text}</Node>"), code=3)

    def test_no_bundled_scene_gets_a_warning(self):
        self.assertEqual(self.graze("check", *(SOURCE / "scenes").glob("*.scn")).stderr, "")


main()
