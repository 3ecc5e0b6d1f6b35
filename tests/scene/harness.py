"""Runs scenes, given as text or as a dict, in a folder."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.solver import BINARY
from tools import kwave_file

MM = 1e-3
SPEED = 1500
FREQUENCY = 500e3
K = 2 * np.pi * FREQUENCY / SPEED


def plain(value):
    return np.asarray(value).tolist()


def error(got, want):
    return np.linalg.norm(got - want) / np.linalg.norm(want)


def domain(*millimetres, spacing=0.5, **more):
    ranges = {axis: [f"{end} mm" for end in ends] for axis, ends in zip("xyz", millimetres, strict=False)}
    return ranges | {"spacing": f"{spacing} mm"} | more


def positions(output):
    """Of the points of a field, with x, y and z along the last axis."""
    z, y, x = np.meshgrid(output.get("z", 0.0), output["y"], output["x"], indexing="ij")
    return np.stack([x, y, z], axis=-1).squeeze()


@dataclass
class Scenes:
    folder: Path
    program: tuple = (BINARY,)

    def write(self, name, content):
        text = json.dumps({"version": 1} | content, default=plain) if isinstance(content, dict) else content
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def call(self, *words):
        command = [*self.program, *map(str, words), "--device", "cpu", "-t", "1"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300)

    def output(self, *words):
        done = self.call(*words, "-o", "out.h5")
        assert done.returncode == 0, done.stderr
        self.log = done.stdout + done.stderr
        return {name: data.squeeze() for name, data in kwave_file.read(self.folder / "out.h5").items()}

    def run(self, scene, *flags):
        self.write("scene.yaml", scene)
        return self.output("run", "scene.yaml", *flags)

    def refusal(self, scene, *flags):
        self.write("scene.yaml", scene)
        before = sorted(self.folder.iterdir())
        done = self.call("run", "scene.yaml", "-o", "out.h5", *flags)
        assert done.returncode == 1, done.stdout
        assert sorted(self.folder.iterdir()) == before
        return done.stderr
