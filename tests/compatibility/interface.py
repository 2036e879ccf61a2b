"""What a build offers by name, and the making of a release's folder.

At a release, copy the last folder's sources to release-VERSION, add what is new to them, and run
    PYTHONPATH=tests/support python3 tests/compatibility/interface.py build release-VERSION
"""
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from workshop import GRAZE, SOURCE

HERE = Path(__file__).resolve().parent
SAVED_AT_STEP, LAST_STEP = 50, 200
STRICT = ("-std=c11", "-Wall", "-Werror")


def output(*words, folder=None):
    return subprocess.run([GRAZE, *map(str, words)], check=True, capture_output=True, text=True,
                          cwd=folder).stdout


def centroids(scene, steps, *options):
    run = json.loads(output("run", scene, "--steps", steps, "--json", *options))
    return {state["node"]: state["centroid"] for state in run["frames"][-1]["states"]}


def build_plugin(source, headers, library):
    subprocess.run(["cc", *STRICT, f"-I{headers}", "-shared", "-fPIC", source, "-o", library,
                    "-lm"], check=True)


def keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, path)


def offered(release):
    """Lines of a subject and its names: attributes, flags, JSON keys and CSV columns."""
    names = {}
    for component in json.loads(output("list", "--json"))["components"]:
        tags = [component["name"], *component["aliases"]]
        names.setdefault("tags", set()).update(tags)
        names[component["name"]] = {
            name for row in component["attributes"] if row["type"] != "not supported"
            for name in (row["name"], *row["aliases"])}
    for command in re.findall(r"^  (\w+) ", output("--help"), re.MULTILINE):
        names[f"graze-{command}"] = set(re.findall(r"^  (--[\w-]+)", output(command, "--help"),
                                                   re.MULTILINE))
    scene = release / "bodies.scn"
    with tempfile.TemporaryDirectory() as folder:
        tables = ("states", "contacts", "forces", "stresses", "reactions", "joints", "events")
        for words in (["run", scene, *(f"--{name}={name}" for name in tables)],
                      ["detect", scene, "--points"], ["check", scene], ["describe", "RigidBody"],
                      ["why", scene, "floor", "crate"], ["bench", release / "pair.trace"]):
            answer = json.loads(output(*words, "--json", folder=folder))
            names[f"json-{words[0]}"] = set(keys(answer, ""))
        for name in tables:
            names[f"csv-{name}"] = {(Path(folder) / name).read_text().splitlines()[0]}
    return names


def freeze(release):
    shutil.copytree(SOURCE / "include", release / "include", dirs_exist_ok=True)
    for scene in release.glob("*.scn"):
        output("run", scene, "--steps", SAVED_AT_STEP, "--checkpoint", scene.with_suffix(".ckpt"))
    for scene in release.glob("kinds/*.scn"):
        with tempfile.NamedTemporaryFile(suffix=".so") as library:
            build_plugin(scene.with_suffix(".c"), release / "include", library.name)
            plugin = ("--plugin", library.name)
            centroids(scene, SAVED_AT_STEP, *plugin, "--checkpoint", scene.with_suffix(".ckpt"))
            scene.with_suffix(".json").write_text(
                json.dumps(centroids(scene, LAST_STEP, *plugin)) + "\n")
    output("run", release / "pair.xml", "--steps", 2, "--trace", release / "pair.trace")
    (release / "names.txt").write_text("".join(
        " ".join([subject, *sorted(names)]) + "\n"
        for subject, names in sorted(offered(release).items())))


if __name__ == "__main__":
    freeze(HERE / sys.argv[2])
