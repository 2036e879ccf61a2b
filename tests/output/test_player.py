"""The HTML player, in a real browser."""
import math
from xml.sax.saxutils import quoteattr

from browser import Browser
from workshop import Workshop, main

ODD_NAME = '<script>window.ran=1<\\script><!--<img src=x onerror="window.ran=1">'

# A ball of 2 kg falls 5 m, which takes a second, beside a crate at rest.
SCENE = f"""<Node dt="0.01" gravity="0 -10 0">
  <CollisionPipeline/>
  <Node name="floor"><PlaneCollisionModel normal="0 1 0" d="0"/></Node>
  <Node name="ball"><RigidBody position="3 5.5 0" mass="2"/><SphereCollisionModel radius="0.5"/>
  </Node>
  <Node name={quoteattr(ODD_NAME)}>
    <RigidBody position="0 1 0" mass="1"/><OBBCollisionModel extents="1 1 1"/>
  </Node>
</Node>"""

VIEW = {"x": 0, "y": 70, "width": 490, "height": 190, "scale": 1}  # Clear of the controls.


class Player(Workshop):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(800, 400)
        cls.addClassCleanup(cls.browser.close)

    def open(self, wishes, scene=SCENE, options=("--steps", 150)):
        self.write("<b>drop.scn", scene)
        self.graze("run", "<b>drop.scn", "--record", "run.html", *options)
        self.browser.open((self.folder / "run.html").as_uri() + wishes)

    def tearDown(self):
        browser = self.browser
        self.assertEqual(browser.heard("Runtime.exceptionThrown"), [])
        self.assertEqual([event for event in browser.heard("Runtime.consoleAPICalled")
                          if event["type"] == "error"], [])
        self.assertEqual(len(browser.heard("Network.requestWillBeSent")), 1, "only the page")
        self.assertNotIn("WebGL", self.text_of("#note"))

    def text_of(self, selector):
        return self.browser.evaluate(f"document.querySelector('{selector}').textContent")

    def click(self, name):
        self.browser.evaluate(f"document.getElementById('{name}').click()")

    def view(self):
        return self.browser.screenshot(clip=VIEW)

    def test_it_plays_to_the_end_by_itself(self):
        self.open("", options=("--steps", 4))
        for _ in range(1000):
            if self.text_of("#play") == "Play":
                break
        self.assertEqual(self.text_of("#clock"), "step 4 \u00b7 0.040 s")

    def test_the_controls(self):
        """They share a page, as opening one is slow without a graphics card."""
        self.open("#step=0")
        for promise in (self.scrubbing_shows_that_step_in_the_view_and_the_plots,
                        self.each_switch_changes_the_view_and_changes_it_back,
                        self.dragging_orbits, self.keys_orbit_pan_and_zoom, self.names_stay_text):
            with self.subTest(promise.__name__):
                promise()

    def scrubbing_shows_that_step_in_the_view_and_the_plots(self):
        at_start = self.view()
        self.browser.evaluate("(scrub.value = 50, scrub.dispatchEvent(new Event('input')))")
        self.assertIn("step 50", self.text_of("#clock"))
        self.assertNotEqual(self.view(), at_start)
        self.assertAlmostEqual(float(self.text_of("#energy-plot output")), 25, delta=0.3)
        self.assertEqual(self.text_of("#contact-plot output"), "4")

    def each_switch_changes_the_view_and_changes_it_back(self):
        plain = self.view()
        for name in "contacts", "forces", "bounds", "ghost", "speeds":
            self.click(name)
            self.assertNotEqual(self.view(), plain, name)
            self.click(name)
        self.assertEqual(self.view(), plain)

    def dragging_orbits(self):
        before = self.view()
        self.browser.drag((100, 150), (160, 160))
        self.assertNotEqual(self.view(), before)

    def keys_orbit_pan_and_zoom(self):
        def press(key):
            self.browser.send("Input.dispatchKeyEvent", type="keyDown", key=key,
                              modifiers=8 * key.isupper())
            return self.browser.evaluate("[player.view.camera.position.toArray(),"
                                         "player.view.orbit.target.toArray()]")
        (eye, target), turned, panned, zoomed = map(press, "xdD+")
        self.assertEqual((turned[0] != eye, turned[1], panned[1] != target), (True, target, True))
        self.assertAlmostEqual(math.dist(*turned), math.dist(eye, target))
        self.assertAlmostEqual(math.dist(*zoomed), math.dist(eye, target) / 1.2)

    def pixel_of(self, point):
        x, y = self.browser.evaluate(f"new THREE.Vector3{point}.project(player.view.camera)"
                                     ".toArray().slice(0, 2)")
        width, height = self.browser.evaluate("[view.clientWidth, view.clientHeight]")
        return (1 + x) * width / 2, (1 - y) * height / 2

    def names_stay_text(self):
        crate = self.pixel_of((0, 1, 0))
        self.browser.drag(crate, crate)
        self.assertEqual(self.text_of("#name"), "/" + ODD_NAME)
        self.assertEqual(self.text_of("#title"), "<b>drop.scn")
        self.assertIsNone(self.browser.evaluate("window.ran"))

    def test_a_switch_hides_the_joints(self):
        self.open("#step=1", """<Node><Node name="bob"><RigidBody position="1 0 0"/>
            <SphereCollisionModel radius="0.3"/></Node>
            <DistanceJoint body2="@/bob" anchor="0 0 0" anchor2="1 0 0"/></Node>""", ("--steps", 1))
        self.assertFalse(self.browser.evaluate("joints.parentElement.hidden"))
        with_joints = self.view()
        self.click("joints")
        self.assertNotEqual(self.view(), with_joints)

    def test_a_crowd_takes_a_draw_call_for_each_kind(self):
        self.open("#step=1", """<Node><Repeat index="i" count="2000"><Node>
            <RigidBody position="{i % 100} {floor(i / 100)} 0"/>
            <OBBCollisionModel extents="0.4 0.4 0.4"/></Node></Repeat>
            <Repeat index="i" count="100"><Node><RigidBody position="{i} -1 0"/>
            <ConvexHullCollisionModel points="0 0 0  1 0 0  0 1 0  0 0 {1 + i}"/></Node></Repeat>
            <Repeat index="i" count="100"><Node><EulerExplicitSolver/><UniformMass totalMass="1"/>
            <MeshTopology position="{i} 0 0  0 1 0  0 0 1" triangles="0 1 2"/><MechanicalObject/>
            </Node></Repeat></Node>""", ("--steps", 1))
        drawn = self.browser.evaluate("player.view.renderer.info.render")
        self.assertEqual((drawn["calls"], drawn["triangles"]), (2, 12 * 2000 + 4 * 100 + 100))

    def test_a_body_is_drawn_only_while_it_lives(self):
        """Each rises at 1 m/s and leaves after 0.5 s. The third takes the slot of the first."""
        self.open("#step=0", """<Node dt="0.01" gravity="0 0 0"><Despawn box="-1 -1 -1  9 0.5 1"/>
            <Spawn index="i" count="3" every="0.3"><Node name="b{i}">
            <RigidBody position="{i} 0 0" velocity="0 1 0"/>
            <OBBCollisionModel extents="0.1 0.1 0.1"/>
            <ConvexHullCollisionModel points="0 0 0  0.2 0 0  0 0.2 0  0 0 0.2"/>
            </Node></Spawn></Node>""", ("--steps", 120, "--every", 20))
        # A place counts frames. Between two, a body that only the nearer one holds stands still.
        for place, heights in ((0, {}), (1, {"/b0": 0.2}), (1.25, {"/b0": 0.25}),
                               (1.75, {"/b0": 0.35, "/b1": 0.1}), (3, {"/b1": 0.3}),
                               (5, {"/b2": 0.4}), (6, {})):
            self.browser.evaluate(f"(player.place = {place}, player.redraw())")
            drawn = self.browser.evaluate("""Object.fromEntries(player.view.batches[0].parts.map(
                ({piece}, i) => [piece.node, Math.round(
                    100 * player.view.batches[0].object.instanceMatrix.array[16 * i + 13]) / 100]))
                """)
            self.assertEqual(drawn, heights, place)
            self.assertEqual(self.browser.evaluate("player.view.renderer.info.render.triangles"),
                             (12 + 4) * len(heights))

    def test_a_phone_has_a_long_slider_values_and_taps(self):
        def resize(width, height, mobile):
            self.browser.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                              deviceScaleFactor=1, mobile=mobile)
            self.browser.send("Emulation.setTouchEmulationEnabled", enabled=mobile)
        resize(375, 667, True)
        self.addCleanup(resize, 800, 400, False)
        self.open("#step=0")
        self.assertGreater(self.browser.evaluate("scrub.clientWidth"), 300)
        self.assertGreater(self.browser.evaluate(
            "document.querySelector('#energy-plot output').offsetWidth"), 0)
        x, y = self.pixel_of((3, 5.5, 0))
        self.browser.send("Input.dispatchTouchEvent", type="touchStart",
                          touchPoints=[{"x": x, "y": y}])
        self.browser.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.assertEqual(self.text_of("#name"), "/ball")
        self.assertGreater(self.browser.evaluate(
            "player.view.batches[0].object.geometry.attributes.color.array[2]"), 1, "highlighted")

    def test_an_impact_between_frames_sets_the_scale_and_is_drawn(self):
        """The ball loses 20 N s within one or two steps of 0.01 s."""
        self.open("#step=150&forces&speeds", options=("--steps", 150, "--sample", "0,90,150"))
        x, _, _, *force = self.browser.evaluate("player.recording.data(2).impacts")[:6]
        self.assertAlmostEqual(x, 3, delta=0.01)
        self.assertTrue(1000 <= math.hypot(*force) <= 2100, force)
        self.assertEqual(self.text_of("#force-legend span"), f"{math.hypot(*force):,.0f} N")
        self.assertEqual(self.text_of("#color-legend output"), "9 m/s")
        self.assertEqual(self.browser.evaluate("Array.from(player.recording.data(0).boxes)"),
                         [2.5, 5, -0.5, 3.5, 6, 0.5, -1, 0, -1, 1, 2, 1])

    def test_a_mapped_skin_is_coloured_by_the_stress_of_its_elements(self):
        """It is stretched by 1% along y, and its Poisson ratio is 0."""
        self.open("#step=0&speeds", """<Node><CollisionPipeline/><Node><EulerExplicitSolver/>
            <MeshTopology tetrahedra="0 1 2 3"/>
            <MechanicalObject position="0 0 0 1 0 0 0 1.01 0 0 0 1"
            rest_position="0 0 0 1 0 0 0 1 0 0 0 1"/><UniformMass totalMass="1"/>
            <TetrahedronFEMForceField youngModulus="700" poissonRatio="0"/>
            <Node><MeshTopology triangles="0 2 1 0 1 3 0 3 2 1 2 3"/><MechanicalObject/>
            <IdentityMapping/><TriangleCollisionModel/></Node></Node></Node>""", ("--steps", 0))
        self.click("stress")
        self.assertEqual(self.text_of("#color-legend output"), "7 Pa")
        self.assertFalse(self.browser.evaluate("byId('speeds').checked"))
        colors = self.browser.evaluate(
            "Array.from(player.view.batches[0].object.geometry.attributes.color.array)")
        self.assertEqual([round(255 * part) for part in colors], [0xff, 0xe1, 0x4d] * 4)

    def test_a_soft_body_is_its_surface_and_fit_view_finds_a_stray(self):
        self.open("#step=0", """<Node dt="1e-6"><CollisionPipeline/><Node><EulerExplicitSolver/>
            <RegularGridTopology n="3 3 3" min="0 0 0" max="1 1 1"/><MechanicalObject/>
            <UniformMass totalMass="1"/><PointCollisionModel/></Node>
            <Repeat index="i" count="100"><Node><RigidBody position="{i % 10 + 3} {floor(i / 10)}
            {floor(i / 99) * -900}"/><SphereCollisionModel radius="0.3"/></Node></Repeat></Node>""",
                  ("--steps", 0))
        self.assertEqual(self.browser.evaluate("""player.recording.drawables.filter(({kind}) =>
            kind === "skin").map(({shape: {cells}}) => [cells.width, cells.corners.length])"""),
                         [[3, 6 * 4 * 6]])
        self.assertEqual(self.text_of("#clock"), "step 0 \u00b7 0.0000000 s")
        self.click("fit")
        for point in "(12, 9, -900)", "(0, 0, 0)":
            seen = self.browser.evaluate(f"new THREE.Vector3{point}.project(player.view.camera)")
            self.assertLess(max(map(abs, seen.values())), 1)

    def test_a_diverged_run_and_a_cut_file_say_so(self):
        self.write("s.scn", """<Node dt="1"><EulerExplicitSolver/><UniformMass totalMass="1"/>
            <MechanicalObject position="0 0 0" velocity="1e308 0 0"/></Node>""")
        self.graze("run", "s.scn", "--record", "run.html", code=1)
        page = self.folder / "run.html"
        self.browser.open(page.as_uri())
        self.assertRegex(self.text_of("#alert"), r"The run diverged at step \d")
        self.browser.open(self.write("cut.html", page.read_text()[:-300000]).as_uri())
        self.assertIn("cut short", self.text_of("#alert"))

    def test_a_scene_with_nothing_to_draw_still_opens(self):
        self.open("", "<Node/>", ("--steps", 0))
        self.assertIn("step 0", self.text_of("#clock"))


main()
