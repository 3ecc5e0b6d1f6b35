"""Small inputs, and a folder in which to run the program on them as a user would."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from tests.solver import BINARY
from tools import kwave_file

GRID = (14, 10, 8)
STEPS = 24
RESULTS = ("-p", "--p_rms", "--p_min", "--p_max_all", "--u_max", "--u_non_staggered_raw", "--u_final")


def tissue(shape=GRID, steps=STEPS, **changes):
    """Every field and every kind of source. The medium holds whole numbers, which any type can store."""
    rng = np.random.default_rng(1)

    def field(low, high):
        return rng.integers(low, high, shape[::-1]).astype("f4")

    def points(count):
        return rng.choice(np.prod(shape), count, replace=False) + 1

    given = {
        "c0": field(1500, 1600),
        "rho0": 2 * field(500, 550),
        "BonA": field(4, 9),
        "alpha_coeff": field(0, 3),
        "alpha_power": 1.5,
        "p0_source_input": field(-1000, 1000),
        "p_source_index": points(5),
        "p_source_input": 1e-4 * rng.standard_normal((steps, 5)),
        "u_source_index": points(3),
        "uy_source_input": 1e-4 * rng.standard_normal(steps),
        "delay_mask": np.array([1, 4, 2]),
        "transducer_source_input": 1e-4 * rng.standard_normal(steps + 3),
        "sensor_mask_index": points(7),
    }
    if "sensor_mask_corners" in changes:
        del given["sensor_mask_index"]
    data = kwave_file.simulation(shape, steps, pml=2, cfl=0.2, **given | changes)
    return {name: kwave_file.on_disk(name, value) for name, value in data.items()}


def cuboids(**changes):
    return tissue(sensor_mask_corners=np.array([[2, 3, 1, 5, 4, 3], [4, 4, 2, 4, 9, 2]]), **changes)


def endless():
    """A run that outlasts any test."""
    return tissue() | {"Nt": np.array(10**8)}


def assert_same(got, want, tolerance=0.0):
    assert got.keys() == want.keys()
    for name, values in want.items():
        assert got[name].dtype == values.dtype, name
        limit = tolerance * np.abs(values).max(initial=0)
        np.testing.assert_allclose(got[name], values, rtol=0, atol=limit, equal_nan=False, err_msg=name)


@dataclass
class Job:
    """Runs in `folder`, on in.h5 and out.h5 unless later flags name others."""

    folder: Path
    program: tuple = (BINARY,)

    @property
    def input(self):
        return self.folder / "in.h5"

    @property
    def output(self):
        return self.folder / "out.h5"

    def write(self, data, storage=lambda values: {}, header=None, **options):
        """Stores each value as it is given, with h5py's own strings and no labels."""
        with h5py.File(self.input, "w", **options) as file:
            file.attrs.update(kwave_file.HEADER if header is None else header)
            for name, value in data.items():
                file.create_dataset(name, data=value, **storage(np.asarray(value)))
        return self

    def start(self, *flags, env=None, **options):
        command = [*self.program, "--device", "cpu", "-t", "1", "-i", "in.h5", "-o", "out.h5"]
        command += map(str, flags)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            command, cwd=self.folder, env=os.environ | (env or {}), encoding="utf-8", **streams | options
        )

    def run(self, *flags, **options):
        with self.start(*flags, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=60)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def solve(self, *flags, **options):
        done = self.run(*flags, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return kwave_file.read(self.output)

    def refusal(self, *flags, **options):
        """The message of a run that must fail, and change no file."""
        before = self.files()
        done = self.run(*flags, **options)
        assert done.returncode == 1, done.stderr
        assert self.files() == before
        return done.stderr

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    def steps_done(self):
        with h5py.File(self.output) as file:
            return file["t_index"][()].item()


def wait_for_line(process, start):
    assert any(line.lstrip().startswith(start) for line in process.stdout), process.stderr.read()
