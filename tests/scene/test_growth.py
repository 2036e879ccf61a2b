"""Scenes that would take the square of their size in time or memory, or go in circles."""
import json
import math

from workshop import Workshop, main

BALL = '<Node><RigidBody position="{} 0 0"/><SphereCollisionModel radius="1" {}/></Node>\n'


class Growth(Workshop):
    def heap(self, count, place):
        return self.write("heap.scn",
                          f'<Node><CollisionPipeline/><Repeat index="i" count="{count}">'
                          f'\n{BALL.format(place, "")}</Repeat></Node>')

    def test_bodies_at_one_point_are_refused_with_the_place(self):
        said = self.graze("run", self.heap(30000, 7), "--steps", 1, code=2).stderr
        self.assertRegex(said, r"heap.scn:2: error: .*29999 other models near \(7, 0, 0\).*pairs")

    def test_a_crowd_with_no_common_point_is_refused_too(self):
        said = self.graze("run", self.heap(5000, "{i / 2000}"), "--steps", 1, code=2).stderr
        self.assertIn("past the limit of 8 million", said)

    def test_check_samples_the_partners_of_many_written_bodies(self):
        bodies = "".join(BALL.format(3 * i, 'group="1"') for i in range(3000))
        self.write("many.scn", f"<Node><CollisionPipeline/>{bodies}</Node>")
        said = self.graze("check", "many.scn").stderr
        self.assertIn("a sample of the others", said)
        self.assertIn("nothing can ever hit it", said)

    def test_links_by_position_hold_all_along_a_long_node(self):
        """Each region copies the box of one further back, near or far; only the first is wide."""
        back = [1, 1, 2, 40, 1, 17, 16, 90]
        wide = [True] + [False] * 99
        tags = [f'<BoxROI box="0 0 0 {9 if own else 1} 1 1"/>' for own in wide]
        for i in range(400):
            step = len(wide) if i % 50 == 0 else back[i % 8]
            tags.append(f'<BoxROI box="@[-{step}].box"/>')
            wide.append(wide[-step])
        for last in (101, 250, 451, 452, 500):
            self.write("long.scn", f"""<Node gravity="0 -1 0"><EulerExplicitSolver/>
                <MechanicalObject position="5 0.5 0.5"/><UniformMass totalMass="1"/>
                {"".join(tags[:last])}<FixedConstraint indices="@[-1].indices"/></Node>""")
            run = json.loads(self.graze("run", "long.scn", "--steps", 5, "--json").stdout)
            held = run["frames"][-1]["states"][0]["centroid"][1] == 0.5
            self.assertEqual(held, wide[last - 1], last)

    def test_a_state_that_is_its_own_source_is_refused(self):
        self.write("at.scn", '<Node>\n<MechanicalObject src="@"/></Node>')
        self.assertRegex(self.graze("check", "at.scn", code=2).stderr, 'at.scn:2: error: .*"src"')

    def test_a_fine_surface_selects_what_is_inside(self):
        """A ring of 3,600 triangles, around a circle of radius 2 with a tube of radius 1."""
        turns = [2 * math.pi * i / 60 for i in range(60)]
        ring = [f"v {(2 + math.cos(v)) * math.cos(u)} {(2 + math.cos(v)) * math.sin(u)} "
                f"{math.sin(v)}\n" for u in turns for v in turns[::2]]
        for i in range(60):
            for k in range(30):
                corners = (i, k), (i + 1, k), (i + 1, k + 1), (i, k + 1)
                numbers = (str(a % 60 * 30 + b % 30 + 1) for a, b in corners)
                ring.append(f"f {' '.join(numbers)}\n")
        self.write("ring.obj", "".join(ring))
        depth = {(x / 4, y / 4, z / 4): 1 - math.hypot(math.hypot(x / 4, y / 4) - 2, z / 4)
                 for x in range(-12, 13) for y in range(-12, 13) for z in range(-4, 5)}
        points = [point for point in depth if abs(depth[point]) > 0.015]
        self.write("roi.scn", f"""<Node>
            <MeshOBJLoader name="l" filename="ring.obj" triangulate="1"/>
            <MeshROI name="roi" position="{" ".join(str(x) for point in points for x in point)}"
                     ROIposition="@l.position" ROItriangles="@l.triangles"/>
            <MechanicalObject position="@roi.pointsInROI"/></Node>""")
        done = self.graze("run", "roi.scn", "--steps", 0, "--json")
        self.assertEqual(json.loads(done.stdout)["frames"][0]["states"][0]["size"],
                         sum(depth[point] > 0 for point in points))


main()
