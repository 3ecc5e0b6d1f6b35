"""What an output file holds, and where it may go."""

import os
import re

import h5py
import numpy as np
import pytest

from tests.jobs import GRID, RESULTS, STEPS, Job, assert_same, cuboids, endless, tissue, wait_for_line
from tools import kwave_file


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path).write(tissue())


def test_attributes(job):
    job.solve()
    attributes = kwave_file.attributes(job.output)
    assert [attributes[key] for key in ("file_type", "major_version", "minor_version")] == [
        "output",
        "1",
        "2",
    ]
    assert re.fullmatch(r"\d\d/\d\d/\d\d, \d\d:\d\d:\d\d", attributes["creation_date"])
    assert re.fullmatch(r"[1-9]\d* MB", attributes["total_memory_in_use"])
    times = [text for key, text in attributes.items() if key.endswith("execution_time")]
    assert len(times) == 5
    assert all(text == f"{float(text[:-1]):8.2f}s" for text in times)


def test_the_root_holds_only_what_clients_expect(job):
    got = job.solve()
    assert {name for name, values in got.items() if values.size > 1} == {"p"}
    assert got.keys() - tissue().keys() == {"p", "t_index"}
    assert all(values.ndim == 3 for values in got.values())


def test_cuboids_hold_the_same_values_as_their_points(job):
    boxes = cuboids()["sensor_mask_corners"][0].astype(int)
    index = np.arange(1, np.prod(GRID) + 1).reshape(GRID[::-1])
    points = [index[z1 - 1 : z2, y1 - 1 : y2, x1 - 1 : x2] for x1, y1, z1, x2, y2, z2 in boxes]
    listed = np.concatenate([part.ravel() for part in points])
    want = job.write(tissue(sensor_mask_index=listed)).solve(*RESULTS, "-s", "3")
    got = job.write(cuboids()).solve(*RESULTS, "-s", "3", "--copy_sensor_mask")
    assert got["p/2"].shape == (STEPS - 2, *points[1].shape)
    assert np.array_equal(got["sensor_mask_corners"][0], boxes)
    for name, rows in (("p", STEPS - 2), ("p_rms", 1)):
        joined = np.hstack([got[f"{name}/{box}"].reshape(rows, -1) for box in (1, 2)])
        assert np.array_equal(joined, want[name][0])


@pytest.mark.parametrize(
    "data",
    [
        cuboids(),
        tissue(steps=3, sensor_mask_index=np.arange(300_001) % 1000 + 1),
        tissue(
            (100, 90, 40), 3, sensor_mask_corners=np.array([[1, 1, 1, 100, 90, 40], [2, 2, 2, 90, 80, 30]])
        ),
    ],
    ids=["small", "mask longer than the grid", "large cuboids"],
)
def test_compression_changes_no_value(job, data):
    flags = ("-p", "--p_max", "--p_final", "--copy_sensor_mask")
    want = job.write(data).solve(*flags)
    assert_same(job.solve(*flags, "-c", "2", "-t", "3"), want)
    with h5py.File(job.output) as file:
        assert {file[name].compression_opts for name, values in want.items() if values.size > 1} == {2}
    assert job.files().keys() == {"in.h5", "out.h5"}


@pytest.mark.parametrize("name", ["a b%s'$x.h5", "résultat", "x" * 255], ids=["shell", "accents", "longest"])
def test_any_name(job, name):
    assert job.run("-o", name, "-c", "1").returncode == 0
    assert job.files().keys() == {"in.h5", name}


def test_a_link_is_written_through(job):
    (job.folder / "disk").mkdir()
    job.output.symlink_to("disk/real.h5")
    job.solve()
    assert job.output.is_symlink()
    assert (job.folder / "disk/real.h5").is_file()


def test_a_replaced_output_keeps_its_permissions(job):
    job.output.touch(0o600)
    job.solve()
    assert job.output.stat().st_mode & 0o777 == 0o600


def test_places_that_cannot_take_an_output(job):
    os.link(job.input, job.folder / "twin.h5")
    os.mkfifo(job.folder / "pipe")
    assert "same file" in job.refusal("-o", "twin.h5")
    assert "a device or a pipe" in job.refusal("-o", "pipe")
    assert "a folder" in job.refusal("-o", ".")
    assert "folder does not exist" in job.refusal("-o", "absent/out.h5")
    assert "same file" in job.refusal("--checkpoint_file", "./out.h5", "--checkpoint_timesteps", "1")
    assert "temporary files" in job.refusal("-o", "out.h5.insonify-tmp")


def test_an_output_beyond_the_disk_is_refused_before_the_first_step(job):
    job.write(tissue(sensor_mask_index=np.ones(10**6, "u8")))
    assert "it needs 7.1 PiB of disk space" in job.refusal("--benchmark", 2 * 10**9)


def test_two_runs_cannot_share_an_output(job):
    with job.write(endless()).start("--p_max") as first:
        try:
            wait_for_line(first, "Device")
            assert "another run is writing it" in job.run().stderr
        finally:
            first.kill()
