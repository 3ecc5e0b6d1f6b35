"""Nothing that a scene reads is written over, and a write that fails neither passes nor costs the results."""

import os

import nibabel
import numpy as np
import pytest

from tests.scene.harness import domain
from tools import kwave_file

SCENE = {
    "domain": domain((0, 8), (0, 6), pml=4),
    "time": {"duration": "2 us"},
    "medium": {"regions": [{"type": "labels", "file": "head.hdr", "mapping": {0: "water", 1: "skin"}}]},
    "drive": {"file": "wave.csv", "sample_rate": "4 MHz"},
    "transducers": [{"type": "array", "file": "array.csv", "element": "point", "pressure": "1 kPa"}],
}
READ = ["scene.yaml", "head.hdr", "head.img", "wave.csv", "array.csv"]


@pytest.fixture
def ready(scenes):
    labels = np.zeros((8, 6, 1), "u1")
    labels[4:] = 1
    nibabel.Nifti1Pair(labels, np.eye(4)).to_filename(scenes.folder / "head.hdr")
    scenes.write("wave.csv", "".join(f"{np.sin(np.pi * n / 8) ** 3:.5f}\n" for n in range(17)))
    scenes.write("array.csv", "x_mm,y_mm\n1,3\n")
    scenes.write("scene.yaml", SCENE)
    return scenes


def refusal(scenes, *words):
    before = {path: path.read_bytes() for path in scenes.folder.iterdir()}
    done = scenes.call(*words)
    assert done.returncode == 1
    assert {path: path.read_bytes() for path in scenes.folder.iterdir()} == before
    return done.stderr


@pytest.mark.parametrize("command", ["run", "export"])
@pytest.mark.parametrize("name", READ)
def test_an_output_cannot_replace_what_is_read(ready, command, name):
    assert "are the same file" in refusal(ready, command, "scene.yaml", "-o", name)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_nor_can_it_through_a_link(ready, link):
    link(ready.folder / "array.csv", ready.folder / "other")
    assert "are the same file" in refusal(ready, "run", "scene.yaml", "-o", f"../{ready.folder.name}/other")


@pytest.mark.parametrize("pose", ["pose.txt", {"file": "pose.txt"}])
def test_nor_the_pose_of_a_transmission_that_is_not_run(ready, pose):
    ready.write("pose.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n")
    ready.write("scene.yaml", SCENE | {"transmissions": [{}, {"pose": pose}]})
    assert "are the same file" in refusal(ready, "run", "scene.yaml", "-o", "pose.txt", "--transmission", 1)


def with_map(name):
    return SCENE | {"record": {"nifti": {"p_max_all": name}}}


@pytest.mark.parametrize("name", READ)
def test_a_side_file_cannot_replace_what_is_read(ready, name):
    (ready.folder / "map.nii").symlink_to(name)
    ready.write("scene.yaml", with_map("map.nii"))
    assert "are the same file" in refusal(ready, "run", "scene.yaml", "-o", "out.h5")


def test_two_outputs_cannot_share_a_name(ready):
    ready.write("scene.yaml", with_map("map.nii"))
    assert "are the same file" in refusal(ready, "run", "scene.yaml", "-o", "./map.nii")
    leg = ("--checkpoint_file", "map.nii", "--checkpoint_timesteps", 3)
    assert "are the same file" in refusal(ready, "run", "scene.yaml", "-o", "out.h5", *leg)


def test_a_side_file_that_cannot_be_written_fails_the_run_and_keeps_the_output(ready):
    want = ready.run(SCENE)["p_max_all"]
    (ready.folder / "out.h5").unlink()
    (ready.folder / "map.nii.insonify-tmp").mkdir()  # an obstacle that shows only when the map is written
    ready.write("scene.yaml", with_map("map.nii"))
    done = ready.call("run", "scene.yaml", "-o", "out.h5")
    assert (done.returncode, "The results are kept in out.h5" in done.stderr) == (1, True), done.stderr
    assert np.array_equal(kwave_file.read(ready.folder / "out.h5")["p_max_all"].squeeze(), want)
