"""Runs the built program.

INSONIFY_BUILD names the build folder (default: build). INSONIFY_SOLVER replaces the whole command that
the numerical tests use, as in `build/insonify --device gpu`.
"""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from tools import kwave_file

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("INSONIFY_BUILD", ROOT / "build")).resolve()
BINARY = BUILD / "insonify"
SOLVER = shlex.split(os.environ.get("INSONIFY_SOLVER", "")) or [BINARY, "--device", "cpu"]


def solve(case, *flags, solver=SOLVER, env=None):
    """The output's datasets for an input, which is a file or a dict of datasets. The run must succeed."""
    with tempfile.TemporaryDirectory() as folder:
        source = case if isinstance(case, Path) else kwave_file.write(Path(folder, "input.h5"), case)
        output = Path(folder, "output.h5")
        command = [str(word) for word in (*solver, "-i", source, "-o", output, *flags)]
        done = subprocess.run(
            command, env=os.environ | (env or {}), capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
        return kwave_file.read(output)
