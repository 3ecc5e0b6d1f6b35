"""Runs Windows programs under Wine, and builds those that the tests need."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.solver import ROOT

UNPACKED = Path(os.environ["INSONIFY_WINDOWS"])
PROGRAM = UNPACKED / "insonify.exe"
DRIVE_C = Path(os.environ["WINEPREFIX"], "drive_c")
HERE = Path(__file__).parent
FILES = ("-i", "in.h5", "-o", "out.h5")


def on_windows(path):
    """Wine's drive Z: is the root."""
    return "Z:" + str(path).replace("/", "\\")


def as_text(variables):
    return {
        name: on_windows(value) if isinstance(value, Path) else str(value)
        for name, value in variables.items()
    }


def start(*arguments, program=PROGRAM, folder=None, windows=None, **settings):
    """`settings` go into the environment; `windows` holds those variables that Wine sets itself."""
    if windows:
        line = subprocess.list2cmdline([on_windows(program), *map(str, arguments)])
        arguments = (line, *map("=".join, as_text(windows).items()))
        program = built("with_variables.exe", "-municode")
    env = os.environ | as_text(settings)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        ["wine", *map(str, (program, *arguments))], cwd=folder, env=env, encoding="utf-8", **streams
    )


def finish(process):
    with process:
        try:
            stdout, stderr = process.communicate(timeout=600)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def succeed(*arguments, **options):
    done = run(*arguments, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def fail(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stderr


def doctor(*arguments, **options):
    """The findings, and the values of each fact about the machine."""
    report = json.loads(run("doctor", "--json", *arguments, **options).stdout)
    facts = {}
    for fact in report["machine"]:
        facts.setdefault(fact["name"], []).append(fact["value"])
    return report["findings"], facts


def compile_to(target, *words):
    command = ["x86_64-w64-mingw32-gcc-posix", "-static", "-Isrc", "-Iinclude", "-o", target, *words]
    subprocess.run(command, cwd=ROOT, check=True)
    return target


@functools.cache
def scratch():
    return tempfile.TemporaryDirectory()


@functools.cache
def built(name, *words):
    """The program or DLL of this name, from `words` and then the C file of its stem in this folder."""
    target = Path(scratch().name, name)
    kind = ["-shared"] if target.suffix == ".dll" else []
    return compile_to(target, *kind, *words, HERE / f"{target.stem}.c", "-lsynchronization")
