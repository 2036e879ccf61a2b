"""python -m graze SCENE.py"""

import argparse
import contextlib
import json
import os
import sys
import traceback
import warnings
from typing import Any

from . import Diverged, Error, Message, SceneWarning, load, run_script
from ._library import PREFIX
from .errors import warn
from .script import surroundings


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f'"{text}" is not a count')
    return int(text)


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" is not KEY=VALUE')
    return key, value


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m graze", allow_abbrev=False,
                                     description="Run a scene that a createScene(root) builds.")
    add = parser.add_argument
    add("scene", metavar="SCENE.py")
    add("--steps", type=_count, metavar="N", help="default: 100, or 0 with --save")
    add("--save", metavar="FILE", help="write the scene as XML, as it was built")
    add("--set", type=_setting, action="append", default=[], metavar="KEY=VALUE",
        help="set Class.attribute or /node/component.attribute; repeatable")
    add("--path", action="append", default=[], metavar="DIR",
        help="also search DIR for meshes; repeatable")
    add("--plugin", action="append", default=[], metavar="LIBRARY",
        help="load a plugin; repeatable")
    add("--broad-phase", metavar="NAME", help="use this broad phase")
    add("--threads", type=_count, default=0, metavar="N", help="default: all cores")
    add("--json", action="store_true",
        help="print one JSON object; the script's own output goes to stderr")
    return parser.parse_args()


def _save(xml: str, options: argparse.Namespace) -> None:
    if os.path.exists(options.save) and os.path.samefile(options.save, options.scene):
        raise Error(Message("--save would overwrite the script", options.save))
    try:
        with open(options.save, "w", encoding="utf-8") as file:
            file.write(xml)
    except OSError as error:
        raise Error(Message(f'cannot write "{options.save}": {error.strerror}',
                            options.save)) from None


def _run(options: argparse.Namespace) -> dict[str, Any]:
    root = run_script(options.scene)
    xml = root.to_xml()
    steps = options.steps if options.steps is not None else 0 if options.save else 100
    with surroundings(options.scene):
        simulation = load(root, threads=options.threads, overrides=dict(options.set),
                          paths=options.path,
                          plugins=options.plugin, broad_phase=options.broad_phase)
        if options.save:
            _save(xml, options)
            for controller in (each for node in root._walk() for each in node._controllers):
                warn(Message(f"{options.save} lacks the controller {controller.getName()}",
                             options.scene))
        simulation.step(steps)
    return {"steps": steps, "time": simulation.time, "hash": f"{simulation.hash:016x}"}


def _show_warning(message: Warning | str, category: type[Warning], filename: str, lineno: int,
                  file: object = None, line: str | None = None) -> None:
    cause = str(message) if category is SceneWarning else f"{category.__name__}: {message}"
    print(Message(cause, filename, lineno, severity="warning"), file=sys.stderr)


def _show_failure(error: Exception, script: str) -> None:
    """An exception of the script's own, with only its own frames."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)
              if os.path.dirname(frame.filename) != os.path.dirname(__file__)]
    if len(frames) > 1:
        print("".join(traceback.format_list(frames)), end="", file=sys.stderr)
    file, line = (frames[-1].filename, frames[-1].lineno) if frames else (script, 0)
    if isinstance(error, SyntaxError):
        file, line = error.filename or file, error.lineno
    hint = "an XML scene runs with `graze run`" if script.endswith((".scn", ".xml")) else None
    print(Message(f"{type(error).__name__}: {error}", file, line or 0, hint), file=sys.stderr)


def main() -> int:
    options = _parse()
    warnings.showwarning = _show_warning
    sys.argv = [options.scene]
    try:
        with contextlib.redirect_stdout(sys.stderr if options.json else sys.stdout):
            summary = _run(options)
    except Error as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, Diverged) else 2
    except Exception as error:
        _show_failure(error, options.scene)
        return 2
    text = "{steps} steps, {time:g} s, hash {hash}".format(**summary)
    print(json.dumps(summary) if options.json else text)
    return 0


def run_program() -> None:
    """The `graze` command of a wheel, whose program lies inside the package."""
    os.execv(f"{PREFIX}/bin/graze", ["graze", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
