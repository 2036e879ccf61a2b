"""Each kind's starter, from an install and as C++; and `verify` on faults planted in it."""
import json
import os

from workshop import BUILD, SOURCE, Workshop, main

KINDS = "broad narrow intersection response shape controller force".split()
REPORT = 'pass->host->report(pass->host, GRAZE_WARNING, "my own words");'

# The kind, a part of the cause, and pairs of a text in the starter and its replacement.
FAULTS = [
    ("broad", "missed the pair", "b < last; b++", "b < last && b - seen->boxes < 8192; b++"),
    ("broad", "missed the pair", "a->id, b->id", "a->id, b->id >> 16 ? a->id : b->id"),
    ("broad", "the heap grows", "graze_scratch(pass->host, pass->count,", "calloc(pass->count,"),
    ("broad", "not released", "seen->count = 0;",
     "seen->count = 0; static void *kept; kept = kept ? kept : pass->host->allocate(pass->host,"
     " 1, 8);"),
    ("broad", "past the end", "seen->count = 0;",
     "seen->count = 0; seen->boxes[pass->count].id = 0;"),
    ("broad", "missed the pair", "if (graze_boxes",
     "if (!((a->flags | b->flags) & 1) && graze_boxes"),
    ("broad", "missed the pair", "seen->count += count", "seen->count = count"),
    ("broad", "my own words", "seen->count = 0;",
     f"seen->count = 0; if (pass->host->threads > 1) {{ {REPORT} return GRAZE_PLUGIN_FAILED; }}"),
    ("narrow", "missed element", "a->bounds(a, i, reach)", "a->bounds(a, i, reach / 2)"),
    ("narrow", "missed element", "k < b->element_count", "k + 1 < b->element_count"),
    ("narrow", "its model lacks", "(elements, i, k)", "(elements, i, k + 1)"),
    ("narrow", "past the end", "boxes[model->id] = own;",
     "boxes[model->id] = own; own[model->element_count].id = 0;"),
    ("intersection", "one way round", "? GRAZE_SWAPPED :", "? GRAZE_NO_TEST :"),
    ("intersection", "on their order", "contact.id = sphere;", "sphere; contact.id = (uint32_t)i;"),
    ("intersection", "on_b is not", "contact.normal, -contact.distance",
     "contact.normal, contact.distance"),
    ("intersection", "beyond the reach", "<= pairs->reach", "<= pairs->reach + 1"),
    ("intersection", "models are swapped", "a->kind == GRAZE_PLANES &&",
     "(a->kind == GRAZE_PLANES || (a->kind == b->kind &&"
     " a->element_count + b->element_count == 2)) &&"),
    ("response", "it pulls", "damping * parting, 0)", "damping * parting, -INFINITY)"),
    ("response", "drives the slip", ", -friction)", ", friction)"),
    ("response", "not finite", "graze_unit_or(slip, graze_v3(0, 0, 0))",
     "graze_scale(slip, 1 / graze_length(slip))"),
    ("response", "in a second run", "reaction->stiffness = law->stiffness;",
     "static int calls; reaction->force = graze_scale(reaction->force, 1 + 1e-9 * calls++);"),
    ("shape", "farther than its support", "direction.y > 0 ?", "direction.y > -0.3 ?"),
    ("shape", "clockwise", "0, host->sine(angle)", "0, -host->sine(angle)"),
    ("shape", "outside the shape", "host->sine(angle)), dome->radius", "host->sine(angle)), 0.6"),
    ("shape", "id is repeated", "corners[k].id = k;", "corners[k].id = 0;"),
    ("controller", "after a resume", ", .archive = archive", ""),
    ("controller", "not finite", "force[1] = ", "force[1] = log(error - 5) + "),
    ("controller", "on three threads", "    return ((state *)self)->body->is_body",
     "((state *)self)->integral = host->threads; return ((state *)self)->body->is_body"),
    ("controller", "crashed", "pid->integral +=",
     "if (body->time > 0) { __builtin_trap(); } pid->integral +="),
    ("force", "not the derivative", "on == by ? -k : k", "on == by ? k : -k"),
    ("force", "not the derivative", "on == by ? -k : k", "on == by ? -k : 0"),
    ("force", "does not add", "graze_accumulate3(f + 3 * i,",
     "f[3 * i] = 0; graze_accumulate3(f + 3 * i,"),
    ("force", "past the end of `f`", "graze_accumulate3(f + 3 * i,",
     "graze_accumulate3(f + 3 * i + 3,"),
]


class Kinds(Workshop):
    def starter(self, kind):
        if not (self.folder / kind).exists():
            self.graze("plugin", "new", kind, "--kind", kind)
        return (self.folder / kind / f"{kind}.c").read_text()

    def compile(self, source, *compiler):
        self.call(*(compiler or ["cc"]), "-O1", "-shared", "-fPIC", f"-I{SOURCE}/include",
                  self.write("mine.c", source), "-o", "mine.so", "-lm")

    def failure(self, *words):
        done = self.graze("plugin", "verify", "mine.so", "--json", *words, code=1)
        result = json.loads(done.stdout)
        self.assertFalse(result["passed"])
        return result["components"][0]["failure"]

    def test_from_an_install_each_project_builds_verifies_and_runs_its_example(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        graze = self.folder / "prefix/bin/graze"
        for kind in KINDS:
            self.call(graze, "plugin", "new", f"My_{kind}", "--kind", kind)
            source = (self.folder / f"My_{kind}/My_{kind}.c").read_text()
            self.assertLessEqual(len(source.splitlines()), 80)
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(all C)\n" +
                   "".join(f"add_subdirectory(My_{kind})\n" for kind in KINDS))
        self.call("cmake", "-S", ".", "-B", "build", "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")
        self.call("cmake", "--build", "build")
        for kind in KINDS:
            library, example = f"build/My_{kind}/My_{kind}.so", f"My_{kind}/example.scn"
            verified = self.call(graze, "plugin", "verify", library, "--timeout", 120).stdout
            self.assertIn(f"My_{kind} passed", verified)
            self.assertNotIn("nothing to compare", verified)
            self.assertEqual(self.call(graze, "run", example, "--plugin", library).stderr, "")
            self.assertIn("unknown component", self.call(graze, "run", example, code=2).stderr)

    def test_each_starter_gives_the_same_bits_as_cpp(self):
        for kind in KINDS[1:]:
            hashes = set()
            for compiler in (["cc", "-std=c11"], ["c++", "-x", "c++", "-std=c++11"]):
                self.compile(self.starter(kind), *compiler, "-Wall", "-Wextra", "-pedantic",
                             "-Werror", "-ffp-contract=off", "-fvisibility=hidden")
                run = self.graze("run", f"{kind}/example.scn", "--plugin", "mine.so", "--json")
                hashes.add(json.loads(run.stdout)["hash"])
            self.assertEqual(len(hashes), 1, kind)

    def test_a_broad_phase_with_attributes_works_in_cpp(self):
        source = self.starter("broad").split("GRAZE_BROAD_PHASE_PLUGIN")[0]
        self.compile(source.replace("size_t count;\n", "size_t count; double cell;\n") + """
            static const graze_attribute rows[] = {GRAZE_IGNORE("colour"),
                GRAZE_ATTRIBUTE(state, cell, "cell", GRAZE_REAL, "2", "Help.",
                                .flags = GRAZE_POSITIVE, .unit = "m", .aliases = "c")};
            GRAZE_BROAD_PHASE_FINDER(finder, .begin = begin, .add = add, .end = end)
            static GRAZE_COMPONENT(second, state, finder, GRAZE_ATTRIBUTES(rows), .name = "broad");
            GRAZE_PLUGIN(&second);""", "c++", "-x", "c++", "-fpermissive")
        self.assertIn("cell: number, > 0; in m; default 2; also called c",
                      self.graze("describe", "broad", "--plugin", "mine.so").stdout)
        self.graze("run", "broad/example.scn", "--plugin", "mine.so")

    def test_each_planted_fault_is_caught_and_fails_again_on_replay(self):
        for kind, cause, old, new in FAULTS:
            with self.subTest(f"{kind}: {new}"):
                self.assertIn(old, self.starter(kind))
                self.compile(self.starter(kind).replace(old, new))
                found = self.failure("--timeout", 120)
                again = self.failure("--replay", found["trace"], "--timeout", 120)
                for failure in (found, again):
                    self.assertIn(cause, failure["cause"] + failure["reports"])

    def test_a_saved_failure_holds_its_settings_and_passes_once_mended(self):
        self.compile(self.starter("force").replace("on == by ? -k : k", "on == by ? -100 : 100"))
        self.graze("plugin", "verify", "mine.so")
        saved = self.failure("--set", "force.stiffness=7", "--out", "kept")["trace"]
        self.assertIn("not the derivative", self.failure("--replay", saved)["cause"])
        self.compile(self.starter("force"))
        self.graze("plugin", "verify", "mine.so", "--replay", saved)
        for setting, words in (("force.stiffness=-1", "stiffness"),
                               ("other.k=1", "Class.attribute")):
            refused = self.graze("plugin", "verify", "mine.so", "--set", setting, code=2)
            self.assertIn(words, refused.stderr)

    def test_the_bundled_guests_pass(self):
        for name in ("brute_force_narrow", "proximity", "hertz", "cone", "path", "loads"):
            self.graze("plugin", "verify", BUILD / f"lib/graze/plugins/{name}.so", "--timeout", 120)

    def test_a_chain_gives_two_models_to_its_first_method_that_has_a_test(self):
        self.compile(self.starter("intersection"))
        example = (self.folder / "intersection/example.scn").read_text()
        for holes, last, falls in (((0.5, 0), "", True), ((0, 0.5), "", False),
                                   ((0.5,), "<NewProximityIntersection alarmDistance='0.1' "
                                    "contactDistance='0'/>", True)):
            chain = last + "".join(f"<intersection hole='{hole}'/>" for hole in holes)
            box = ("<Node name='box'><RigidBody position='0 1 5'/>"
                   "<OBBCollisionModel extents='0.5 0.5 0.5'/></Node>")
            self.write("chain.scn", example.replace('<intersection hole="0.5"/>', chain + box))
            run = self.graze("run", "chain.scn", "--plugin", "mine.so", "--states", "states.csv")
            self.assertEqual(run.stderr, "")
            heights = {row["node"]: float(row["y"]) for row in self.rows("states.csv")}
            self.assertAlmostEqual(heights["/box"], 0.5, delta=0.01)
            self.assertAlmostEqual(heights["/ball"], 0.25, delta=0.01)
            self.assertEqual(heights["/holed"] < -1, falls)

    def test_a_guest_that_cannot_work_is_refused_by_name(self):
        for kind, old, new, words in (
                ("shape", '"radius"', '"center"', "the host gives that one"),
                ("shape", ".support = support, ", "", "lacks the function `support`"),
                ("shape", "direction.y > 0 ? direction : level", "level", "enclose no volume"),
                ("force", "(i + 1) / 2", "i", "but the state has 5 points"),
                ("force", "return ends ? GRAZE_OK", "return ends ? 77", "failed with status 77")):
            self.compile(self.starter(kind).replace(old, new))
            run = self.graze("run", f"{kind}/example.scn", "--plugin", "mine.so", code=2)
            self.assertIn(words, run.stderr)
        refused = self.graze("plugin", "new", "A", "--kind", "b", code=2)
        self.assertIn("no kind of plugin", refused.stderr)
        self.assertFalse((self.folder / "A").exists())

    def test_thread_sanitizer_sees_the_order_of_tasks_and_so_only_true_races(self):
        runtime = self.call("cc", "-print-file-name=libtsan.so").stdout.strip()
        self.write("many.json", json.dumps({"threads": 3, "batch": 0, "simd": 0, "settings": [],
                                            "frames": [[]] * 3}))
        for cell, code in (("task", 0), ("0", 1)):
            tasks = ("#include <unistd.h>\nstatic int cells[8];\n"
                     "static void work(void *context, size_t task, uint32_t worker) {"
                     f" usleep(300); cells[{cell}]++; }}\n static graze_status begin")
            self.compile(self.starter("broad").replace("static graze_status begin", tasks).replace(
                "seen->count = 0;", "seen->count = 0; cells[7]++; "
                "pass->host->parallel_for(pass->host, 8, work, 0); cells[7]++;"),
                "cc", "-fsanitize=thread")
            done = self.call("setarch", "-R", "env", f"LD_PRELOAD={runtime}", BUILD / "bin/graze",
                             "plugin", "verify", "mine.so", "--replay", "many.json", "--timeout",
                             120, code=code, env={**os.environ, "TSAN_OPTIONS": "halt_on_error=1"})
            self.assertEqual("data race" in done.stderr, bool(code))


main()
