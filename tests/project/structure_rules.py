"""Rules on the C sources. Each takes {path: text}, and returns a line for each fault."""
import re
from collections import namedtuple
from functools import cache

ROOMS = "base geometry world host graph collision dynamics step scene output api cli".split()
KNOWS_PLUGINS = "core/scene/implied.c"
STARTERS = {"gz_collision_pass_run", "gz_step"}

STRING = r'"(?:\\.|[^"\\\n])*"'
TOKEN = re.compile(rf"/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\])'|({STRING}(?:[\s\\]*{STRING})*)", re.S)
# The formatter puts a definition's first line and its closing brace in the first column.
DEFINITION = re.compile(r"^(\w[^\n=;(){}]*\s\**)(\w+)\([^;{}]*\) \{\n(.*?)^\}", re.M | re.S)

Function = namedtuple("Function", "path name private uses")


def level(path):
    """A room's place in the order. A plugin stands with the step, whose contracts it fills."""
    return ROOMS.index(path.split("/")[1] if path.startswith("core/") else "step")


@cache
def code_of(text):
    """Without comments and literals."""
    return TOKEN.sub(" ", text)


@cache
def words_of(code):
    """The identifiers that are not members."""
    return set(re.findall(r"(?<![\w.])(?<!->)[A-Za-z_]\w*", code))


@cache
def functions_of(path, text):
    return [Function(path, name, "static" in kind and path.endswith(".c"), words_of(body))
            for kind, name, body in DEFINITION.findall(code_of(text))]


def functions_in(sources):
    return [function for path, text in sources.items() for function in functions_of(path, text)]


def visible(function, path):
    return not function.private or function.path == path


def uses_of_later_rooms(sources):
    """By an include, or by a declaration of its own."""
    homes = {function.name: level(function.path) for function in functions_in(sources)
             if function.path.startswith("core/") and function.name.startswith("gz_")}
    faults = []
    for path, text in sources.items():
        faults += [f"{path} uses {word}" for word in sorted(words_of(code_of(text)))
                   if homes.get(word, 0) > level(path)]
        if path.startswith("core/"):
            faults += [f"{path} includes {name}"
                       for name in re.findall(r'^#include "(.+)"', text, re.M)
                       if name.split("/")[0] not in ROOMS[:level(path) + 1]
                       and not name.endswith(".inc")]
    return faults


def starting_functions(sources):
    """Those that run a collision pass or a step, directly or through others."""
    functions = functions_in(sources)
    found = [function for function in functions if function.name in STARTERS]
    assert {function.name for function in found} == STARTERS
    for callee in found:
        found += [caller for caller in functions if callee.name in caller.uses
                  and visible(callee, caller.path) and caller not in found]
    return found


def calls_back_up(sources):
    """Only the step and the rooms after it start a pass or a step. Nothing that a plugin can reach
    takes the address of a function that does, so no pointer leads there either."""
    faults = []
    for function in starting_functions(sources):
        below = function.path.startswith("plugins/") or level(function.path) < ROOMS.index("step")
        if below and function.name not in STARTERS:
            faults.append(f"{function.path}: {function.name} starts a pass or a step")
        address = re.compile(rf"(?<![\w.])(?<!->){function.name}\b(?!\s*\()")
        faults += [f"{path} takes the address of {function.name}" for path, text in sources.items()
                   if visible(function, path) and level(path) < ROOMS.index("cli")
                   and function.name in text and address.search(code_of(text))]
    return faults


def plugin_names_in_the_core(sources, names):
    """A sentence may name a tag, as advice to the user. Code that acts on a name may not."""
    faults = []
    for path, text in sources.items():
        if not path.startswith("core/") or path == KNOWS_PLUGINS:
            continue
        for match in TOKEN.finditer(text):
            literal = "".join(part[1:-1] for part in re.findall(STRING, match[1] or ""))
            if not re.search(r"(^| )[a-z]+ ", literal):
                faults += [f"{path} names {word}" for word in re.findall(r"\w+", literal)
                           if word in names]
        faults += [f"{path} looks for {part} in a name" for part in
                   re.findall(r'\bstr(?:str|ncmp)\([^;"]*"([A-Z][a-z]\w+)"', text)]
    return faults


def graph_in_the_world(sources):
    """The world keeps a component only as a label for messages, and never looks behind it."""
    pattern = r"(?:->|\.)source\s*->|(?:->|\.)node\b|\bstruct gz_(?:node|component) \{"
    return [f"{path} has {use}" for path, text in sources.items() if path.startswith("core/world/")
            for use in re.findall(pattern, code_of(text))]
