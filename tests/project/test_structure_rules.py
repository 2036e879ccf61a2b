"""Each rule of the structure test finds a fault that is planted in a small, sound project."""
import unittest

import structure_rules as rules
from workshop import main

NAMES = {"FancyLoop", "MeshLoader"}
SOUND = {
    "core/world/state.c": '#include "base/memory.h"\nint gz_is_live(gz_state *state) {\n'
                          "    return state->source != NULL; /* Not state->source->node. */\n}\n",
    "core/graph/tree.c": "const char *gz_node_path(gz_node *node) {\n    return node->path;\n}\n",
    "core/collision/pass.c": "int gz_collision_pass_run(gz_pass *pass) {\n"
                             '    return say("add a FancyLoop to the root");\n}\n',
    "core/step/step.c": "static int detect(gz_pass *pass) {\n"
                        "    return gz_collision_pass_run(pass);\n}\n"
                        "int gz_step(gz_pass *pass) {\n    return detect(pass);\n}\n",
    "core/scene/implied.c": 'const char *loop = "FancyLoop";\n',
    "core/api/simulation.c": "int graze_step(gz_pass *pass) {\n    return gz_step(pass);\n}\n",
    "plugins/loop/loop.c": 'static int detect(void) {\n    return is("FancyLoop");\n}\n'
                           "int (*hook)(void) = detect;\n",
}


def faults_in(sources):
    return (rules.uses_of_later_rooms(sources) + rules.calls_back_up(sources)
            + rules.plugin_names_in_the_core(sources, NAMES) + rules.graph_in_the_world(sources))


def function(statement):
    return f"int planted(gz_engine *engine,\n            int more) {{\n    {statement}\n}}\n"


class Rules(unittest.TestCase):
    def finds(self, path, planted, fault):
        faults = faults_in({**SOUND, path: SOUND.get(path, "") + planted})
        self.assertIn(fault, "\n".join(faults))

    def test_the_sound_project_passes(self):
        self.assertEqual(faults_in(SOUND), [])

    def test_a_call_back_up(self):
        for path in ("plugins/loop/loop.c", "core/dynamics/solver.c", "core/collision/pass.c"):
            for starter in ("gz_collision_pass_run", "gz_step", "graze_step"):
                self.finds(path, function(f"return {starter}(0);"), "planted starts a pass")

    def test_a_call_back_up_through_a_pointer(self):
        self.finds("core/scene/simulation.c", function("engine->collide = gz_collision_pass_run;"),
                   "takes the address of gz_collision_pass_run")
        self.finds("core/step/step.c", function("engine->collide = detect;"),
                   "takes the address of detect")
        self.finds("core/step/step.c", "static const hooks table = {.collide = &detect};\n",
                   "takes the address of detect")

    def test_a_name_in_the_core(self):
        for statement in ('return !strcmp(tag, "FancyLoop");', 'return is("Fancy"\n"Loop");',
                          'return load("<FancyLoop/>");', 'return among("MeshLoader FancyLoop");'):
            self.finds("core/dynamics/solver.c", function(statement), "names FancyLoop")
        self.finds("core/cli/check.c", function('return strstr(tag, "Fancy");'), "looks for Fancy")

    def test_the_graph_in_the_world(self):
        path = "core/world/state.c"
        self.finds(path, '#include "graph/component.h"\n', "includes graph/component.h")
        self.finds(path, "const char *gz_node_path(gz_node *node);\n", "uses gz_node_path")
        self.finds(path, function("return state->source->line;"), "has ->source->")
        self.finds(path, function("return a->node == b->node;"), "has ->node")


main()
