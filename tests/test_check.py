"""`insonify check`: each claim against the run that it describes."""

import json
import re
import subprocess

import numpy as np
import pytest

from tools import kwave_file

SHAPE, SPACING, DT, STEPS, FREQUENCY = (32, 24, 20), 5e-4, 5e-8, 200, 500e3
GRID = SHAPE[::-1]
TONE = np.sin(2 * np.pi * FREQUENCY * DT * np.arange(STEPS))
SCENE = """version: 1
domain: {x: [0, 20 mm], y: [-8 mm, 8 mm]}
drive: {frequency: 500 kHz}
transducers:
  - {type: linear_array, element: line, length: 1 mm, count: 4, pitch: 2 mm, pressure: 1 kPa,
     focus: [10 mm, 0], focusing: medium}
"""


def index(x, y, z):
    """From positions that count from 1."""
    return x + SHAPE[0] * (y - 1 + SHAPE[1] * (z - 1))


def field(everywhere, value, x, y, z):
    values = np.full(GRID, float(everywhere))
    values[z - 1, y - 1, x - 1] = value
    return values


def case(**given):
    usual = {"dt": DT, "p_source_index": [index(16, 12, 10)], "p_source_input": TONE}
    usual |= {} if "sensor_mask_corners" in given else {"sensor_mask_index": [index(20, 12, 10)]}
    return kwave_file.simulation(SHAPE, STEPS, spacing=SPACING, pml=4, **usual | given)


class Checker:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder

    def call(self, *words):
        return subprocess.run([self.binary, *words], cwd=self.folder, capture_output=True, text=True)

    def __call__(self, data, *flags):
        kwave_file.write(self.folder / "in.h5", data)
        done = self.call("check", "in.h5", "--json", *flags)
        report = json.loads(done.stdout)
        assert done.returncode == (1 if report["errors"] else 0)
        return report

    def run(self, *flags):
        return self.call("-i", "in.h5", "-o", "out.h5", "--device", "cpu", *flags)


@pytest.fixture
def check(binary, tmp_path):
    return Checker(binary, tmp_path)


def test_a_sound_file_has_no_findings_and_nothing_is_written(check):
    report = check(case(BonA=5.0, alpha_coeff=0.5, alpha_power=1.5), "-o", "out.h5")
    assert report["errors"] == report["warnings"] == []
    physics = {"heterogeneous": False, "nonlinear": True, "absorption": "power_law", "alpha_power": 1.5}
    assert report["physics"] == physics
    assert report["grid"]["faster_points"] == [[], [], []]
    assert check.call("check", "-i", "in.h5").stdout.endswith("Found     0 errors, 0 warnings\n")
    assert [path.name for path in check.folder.iterdir()] == ["in.h5"]
    assert "Warning" not in check.run().stdout


def test_every_error_is_given_once(check):
    data = case(c0=field(1500, np.nan, 3, 4, 5), rho0=field(1000, 1000, 1, 1, 1), alpha_coeff=1.0)
    data |= {"dt": -1.0, "alpha_power": 1.0, "pml_y_size": 99, "rho0": field(1000, -1, 7, 8, 9)}
    data |= {"sensor_mask_index": [10**6], "p_source_index": [0], "p_source_input": TONE[:-1]}
    del data["c_ref"]
    errors = check(data)["errors"]
    expected = ["dt is -1", "c_ref is missing", "alpha_power is 1", "pml_y_size is 99", "p_source_input has"]
    expected += [
        "c0 is NaN at (x, y, z) = (3, 4, 5)",
        "rho0 is -1",
        "sensor_mask_index is",
        "p_source_index is",
    ]
    assert [sum(text in error for error in errors) for text in expected] == [1] * len(errors)
    assert errors[0] in check.run().stderr


def test_one_fault_brings_no_others(check):
    sound = case(rho0=field(1000, 1200, 5, 5, 5), p_source_input=TONE[:, None], delay_mask=[1])
    sound |= {"transducer_source_flag": 9, "transducer_source_input": TONE, "u_source_index": [9]}
    assert check(sound)["errors"] == []
    for name in sound:
        for data in ({key: sound[key] for key in sound if key != name}, sound | {name: np.nan}):
            errors = check(data)["errors"]
            assert len(errors) <= 1 and all(name in error for error in errors), errors


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("in.h5 -s 999", "is 999"),
        ("in.h5 --nonsense", "no flag"),
        ("none.h5", "cannot be read"),
        ("", "no file"),
    ],
)
def test_mistakes_in_the_command_are_errors_too(check, words, message):
    check(case())
    done = check.call("check", *words.split(), "--json")
    (error,) = json.loads(done.stdout)["errors"]
    assert done.returncode == 1 and message in error


@pytest.mark.parametrize(
    "ball",
    [
        {"c0": 2800, "rho0": 1850},
        {"c0": 343, "rho0": 1.2},
        {"c0": 2300, "rho0": 1700, "alpha_coeff": 60},
    ],
    ids=["bone", "air", "strong loss"],
)
def test_a_run_is_stable_at_the_safe_step_and_not_at_twice_it(check, ball):
    y, x = np.ogrid[-12:12, -16:16]
    water = {"c0": 1500.0, "rho0": 1000.0, "alpha_coeff": 0.0}
    medium = {name: np.where(x**2 + y**2 < 50, value, water[name]) for name, value in ball.items()}
    noise = np.random.default_rng(0).normal(size=(24, 32))
    data = kwave_file.simulation(
        (32, 24), 1500, p0_source_input=noise, alpha_power=2.0, c_ref=1500.0, **medium
    )
    safe = check(data)["time"]["safe_dt"]
    assert check(data | {"dt": 0.9999 * safe})["warnings"] == []
    assert check.run("--p_final").returncode == 0
    assert abs(kwave_file.read(check.folder / "out.h5")["p_final"]).max() < 100
    assert "will diverge" in check(data | {"dt": 2.001 * safe})["warnings"][0]
    assert check.run("--p_final").returncode == 1
    check(data | {"dt": 2.001 * safe, "Nt": 50000})
    assert "will diverge" in check.run("--p_final", "-t", "1").stdout  # so long a run can afford to look


def test_points_per_wavelength_in_the_slowest_voxel(check):
    report = check(case(c0=field(1500, 600, 9, 13, 7)))
    sampling = report["sampling"]
    assert sampling["frequency"] == pytest.approx(FREQUENCY, rel=0.01)
    assert sampling["points_per_wavelength"] == pytest.approx(2.4, rel=0.01)
    assert sampling["slowest_at"] == {"index": [9, 13, 7], "position": pytest.approx([-4e-3, 0, -2e-3])}
    assert report["warnings"][0] in check.run().stdout
    assert check(case(), "--frequency", "1e6")["sampling"]["points_per_wavelength"] == pytest.approx(3)


def test_what_lies_in_the_pml(check):
    sources = [index(4, 12, 10), index(5, 12, 10), index(28, 20, 16), index(28, 21, 16)]
    data = case(p_source_index=sources, sensor_mask_corners=[[3, 5, 5, 6, 6, 7]])
    report = check(data | {"p0_source_flag": 1, "p0_source_input": field(1, 4, 9, 9, 9)})
    assert report["in_pml"] == {"sources": 2, "sensors": 12, "p0": 0.25}
    assert all(warning in check.run().stdout for warning in report["warnings"][:2])
    assert check(data, "--p_final")["in_pml"]["sensors"] == 0


def test_faster_sizes(check):
    report = check(kwave_file.simulation((134, 44), 3, p0_source_input=np.ones((44, 134))))
    assert report["grid"]["faster_points"] == [[128, 140], [40, 48]]
    assert "Warning   Nx is 134, whose prime factor 67 is slow; 128 or 140" in check.run().stdout


def test_memory_and_disk_are_those_of_the_run(check):
    flags = ["-p", "--u_max_all", "-t", "1", "--checkpoint_file", "state.h5", "--checkpoint_timesteps", "2"]
    data = case(c0=np.random.default_rng(0).uniform(1400, 1600, GRID), sensor_mask_index=np.arange(1, 2000))
    needs = check(data, *flags)["bytes"]
    size, unit = re.search(r"Memory +([\d.]+) (.)iB", check.run(*flags).stdout).groups()
    used = float(size) * {"K": 2**10, "M": 2**20}[unit]
    assert needs["host_for_cpu"] - needs["host_for_gpu"] == pytest.approx(used, rel=0.05)
    assert needs["gpu"] > 11 * 4 * np.prod(SHAPE)
    assert needs["output"] == pytest.approx((check.folder / "out.h5").stat().st_size, rel=0.05)
    assert needs["checkpoint"] == pytest.approx((check.folder / "state.h5").stat().st_size, rel=0.05)


def test_a_grid_too_large_for_the_machine_is_still_measured(check):
    report = check(kwave_file.simulation((4096, 2048, 2048), 10))
    assert report["bytes"]["gpu"] > 2**36 * 8 and "too little" in report["warnings"][-1]


def test_a_scene_is_checked_without_its_focusing_run(check):
    (check.folder / "scene.yaml").write_text(SCENE)
    assert "Focusing" not in check.call("check", "scene.yaml").stdout
    report = json.loads(check.call("check", "scene.yaml", "--json").stdout)
    assert report["errors"] == report["warnings"] == []
    assert report["sampling"]["points_per_wavelength"] == pytest.approx(6)
    (check.folder / "scene.yaml").write_text(SCENE.replace("500 kHz", "fast"))
    done = check.call("check", "scene.yaml")
    assert done.returncode == 1 and re.search("Error +scene.yaml.*frequency", done.stdout)
