"""graze bench on workloads: sweeps, tables and plots; and the work that the default does."""
import json
from xml.etree import ElementTree

from workshop import BUILD, Workshop, main

MOODY = BUILD / "tests/broad/moody.so"


class Studies(Workshop):
    def bench(self, *words, code=0):
        return self.graze("bench", "--frames", 3, "--threads", 1, *words, code=code)

    def answer(self, *words, code=0):
        return json.loads(self.bench(*words, "--json", code=code).stdout)

    def labels(self, name):
        texts = ElementTree.parse(self.folder / name).iter("{http://www.w3.org/2000/svg}text")
        return [text.text for text in texts]

    def test_each_combination_has_a_row_and_each_series_a_line(self):
        self.bench("gas", "--boxes", "300,100", "--threads", "1,2", "--repeat", 3, "--csv", "t.csv",
                   "--vary", "SweepBroadPhase.axis=x,z", "--plot", "t.svg")
        rows = self.rows("t.csv")
        keys = ["broad_phase", "workload", "boxes", "threads", "SweepBroadPhase.axis"]
        self.assertEqual(list(rows[0])[:5], keys)
        self.assertEqual(sorted([row[key] for key in keys] for row in rows),
                         [["SweepBroadPhase", "gas", boxes, threads, axis]
                          for boxes in ("100", "300") for threads in "12" for axis in "xz"])
        for row in rows:
            spread = [float(row[f"median_ms{end}"]) for end in ("_min", "", "_max")]
            self.assertEqual(spread, sorted(spread))
            self.assertEqual(row["repeats"], "3")
        labels = self.labels("t.svg")
        self.assertIn("Boxes", labels)
        self.assertEqual(labels.count("SweepBroadPhase axis=z, 2 threads"), 1)

    def test_a_plugin_alone_is_what_is_timed_with_its_candidates_and_counters(self):
        self.bench("lattice", "--boxes", 27, "--plugin", MOODY, "--csv", "t.csv", "--plot", "t.svg")
        [row] = self.rows("t.csv")
        self.assertEqual(row["broad_phase"], "Moody")
        # In a 3 x 3 x 3 block, 7 ordered pairs of cells touch or coincide along each axis.
        self.assertEqual(float(row["pairs"]), (7**3 - 27) / 2)
        self.assertEqual(float(row["candidates"]), 27 * 26 / 2)
        self.assertEqual(float(row["boxes, seen"]), 27)
        self.assertIn("Frame", self.labels("t.svg"))

    def test_a_plugin_that_crashes_or_errs_is_named_and_the_rest_are_ranked(self):
        done = self.bench("gas", "--boxes", 100, "--all", "--plugin", MOODY, "--json",
                          "--vary", "Moody.mood=crash,quit,blind,sound", code=1)
        self.assertIn("Moody crashed: Aborted", done.stderr)
        self.assertIn("Moody crashed: it ended the process", done.stderr)
        self.assertIn("Moody mood=blind and AutoBroadPhase find different pairs", done.stderr)
        ranking = json.loads(done.stdout)["ranking"]
        self.assertEqual([run["varied"] for run in ranking if run["broad_phase"] == "Moody"],
                         [{"Moody.mood": "sound"}])
        self.assertEqual([run["broad_phase"] for run in ranking].count("TreeBroadPhase"), 1)

    def test_runs_are_ranked_over_the_frames_that_all_have_reached(self):
        ranking = self.answer("gas", "--boxes", 20, "--frames", 9, "--seconds", 1.5,
                              "--plugin", MOODY, "--vary", "Moody.mood=slow,sound")["ranking"]
        self.assertEqual([len(run["frame_ms"]) for run in ranking], [9, 2])
        for run in ranking:
            self.assertEqual((run["frames_timed"], run["mean_ms"]), (1, run["frame_ms"][1]))

    def test_attributes_are_set_for_a_trace_and_for_the_verifier(self):
        self.bench("gas", "--boxes", 100, "--trace", "gas.boxes")
        replay = ["bench", "gas.boxes", "--json", "--plugin", MOODY]
        seeing = json.loads(self.graze(*replay).stdout)
        self.assertEqual(seeing["frames"], self.answer("gas", "--boxes", 100)["frames"])
        self.assertGreater(seeing["pairs"], 0)
        blind = json.loads(self.graze(*replay, "--set", "Moody.mood=blind").stdout)
        self.assertEqual(blind["pairs"], 0)
        verify = ["plugin", "verify", MOODY, "--replay", "gas.boxes"]
        self.graze(*verify)
        self.assertIn("missed", self.graze(*verify, "--set", "Moody.mood=blind", code=1).stdout)
        self.assertIn("no attribute", self.graze(*verify, "--set", "Moody.a=1", code=2).stderr)

    def test_bad_options_are_refused_before_anything_runs(self):
        self.bench("gas", "--boxes", 10, "--trace", "t.boxes")
        for words, cause in [
            (["gass"], "the workloads are: gas"),
            (["gas", "--boxes", "10,"], "--boxes takes whole numbers"),
            (["gas", "--threads", "1,0"], "--threads takes whole numbers"),
            (["t.boxes", "--boxes", "10"], "--boxes is for a built-in workload"),
            (["t.boxes", "--csv", "t.boxes"], "would overwrite"),
            (["gas", "--set", "axis=x"], "Class.attribute"),
            (["gas", "--vary", "SweepBroadPhase.axis=x,w"], "SweepBroadPhase.axis"),
            (["gas", "--broad-phase", "TreeBroadPhase", "--set", "IncrSAP.axis=x"], "not timed"),
        ]:
            self.assertIn(cause, self.graze("bench", *words, code=2).stderr)

    def test_no_spacing_of_the_boxes_makes_the_default_work_hard(self):
        for workload in "gas", "swarms", "clusters", "islands", "strays", "distant", "diagonal":
            with self.subTest(workload):
                run = self.answer(workload, "--boxes", 8000, "--frames", 6)
                self.assertNotIn("tree_passes", run["counters"])
                self.assertLess(run["counters"]["exact_tests"], 1.5 * run["pairs"] + 8000)
                self.assertLess(run["counters"].get("byte_tests", 0), 200 * 8000)

    def test_the_work_among_sleepers_follows_those_that_move(self):
        for workload in "sleepy", "bullets":
            counters = self.answer(workload, "--boxes", 8000, "--frames", 6)["counters"]
            self.assertLess(counters["exact_tests"], 8000 / 8)

    def test_slow_boxes_are_not_searched_for_in_every_frame(self):
        fast, slow = (
            self.answer(workload, "--boxes", 4000, "--frames", 30)["counters"]["byte_tests"]
            for workload in ("gas", "haze")
        )
        self.assertLess(slow, fast / 5)

    def test_memory_is_under_200_bytes_a_box_and_the_pairs(self):
        cases = [(workload, 16000, 1) for workload in ("gas", "pile", "sleepy", "cloth", "haze")]
        for workload, boxes, threads in [*cases, ("pile", 48000, 2)]:
            run = self.answer(workload, "--boxes", boxes, "--frames", 6, "--threads", threads)
            self.assertLess(run["peak_bytes"], 200 * boxes + 8 * run["pairs"], workload)


if __name__ == "__main__":
    main()
