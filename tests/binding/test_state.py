"""A run depends only on the settings in force."""

import gc
import json
import locale
import logging
import struct
from concurrent.futures import ThreadPoolExecutor

import insonify
import numpy as np
import pytest

from tests.agreement import assert_close
from tests.binding.cases import DEVICE, blob, from_scene, scene, small
from tools import kwave_file

TONE = {"p0": None, "shape": (12, 10), "source_points": [(1, 2)], "source_p": 1, "source_frequency": 2e6}


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name in found:
        np.testing.assert_array_equal(found[name], expected[name], name)


@pytest.mark.parametrize(
    "settings",
    [
        {"sampling_start": 5},
        {"benchmark": 7},
        {"u_max_all": True},
        {"frequency": 1e7, "p_amp_all": True},
        {"alpha_coeff": 50, "alpha_power": 1.5, "alpha_mode": "no_dispersion"},
        {"sensor_points": [(1, 1)], "p_raw": True},
        {"source_points": [(1, 1)], "source_p": [1, 2, 3], "source_delays": 1e-8},
        {"snapshot_steps": 4},
    ],
)
def test_a_setting_can_be_taken_away(settings):
    sim = small()
    before = sim.run()
    assert_same(sim.run(**settings), small(**settings).run())
    assert_same(sim.run(**dict.fromkeys(settings)), before)


def test_record_replaces_results_however_they_were_asked_for():
    assert "p_max_all" not in small(record=None, p_max_all=True).run(record="p_final")


@pytest.mark.parametrize("wrong", [{"density": -1}, {"threads": 0}, {"denisty": 1}, {"record": "q"}])
def test_a_refused_update_changes_nothing(wrong):
    sim = small()
    before = sim.run()
    with pytest.raises(insonify.InputError):
        sim.update(sampling_start=3, sound_speed=1400, **wrong)
    assert_same(sim.run(), before)


def test_threads_that_share_a_simulation_get_their_own_results():
    sim = small(**TONE)
    unit = sim.run()["p_final"].max()
    with ThreadPoolExecutor(4) as pool:
        peaks = list(pool.map(lambda level: sim.run(source_p=level)["p_final"].max(), range(1, 25)))
    np.testing.assert_allclose(peaks, unit * np.arange(1, 25), rtol=1e-5)


@pytest.mark.parametrize("shape", [(12, 10), (1100, 1000)])
def test_results_are_not_copied_and_outlive_their_simulation(shape):
    p0 = np.ones(shape)
    with small(p0=p0, steps=1, pml_size=0) as sim:
        field = sim.run()["p_final"]
        assert not field.flags.owndata
        field += 1
        sim.run(p0=5 * p0)
    gc.collect()
    np.testing.assert_allclose(field, 2, rtol=1e-5)


def test_a_scene_is_read_when_it_is_given(tmp_path):
    path = tmp_path / "scene.yaml"
    path.write_text(json.dumps(scene()))
    sim = from_scene(path)
    path.write_text(json.dumps(scene(pressure=3e4)))
    first = sim.run()["p_max_all"]
    path.unlink()
    assert_close(sim.run(threads=2)["p_max_all"], first)
    sim.run_to_file(tmp_path / "out.h5")
    assert_close(kwave_file.read(tmp_path / "out.h5")["p_max_all"][0].T, first)
    path.write_text(json.dumps(scene(pressure=3e4)))
    assert_close(sim.run(scene=path)["p_max_all"], 3 * first)
    assert_close(sim.run(scene=scene(pressure=2e4))["p_max_all"], 2 * first)


def test_the_files_of_a_scene_are_never_read_again_by_chance(tmp_path, monkeypatch):
    def save(level):
        np.savetxt(tmp_path / "pulse.csv", level * np.hanning(40) * np.sin(np.arange(40) / 3))

    save(1)
    pulsed = scene() | {"drive": {"file": "pulse.csv", "sample_rate": "10 MHz", "frequency": "500 kHz"}}
    monkeypatch.chdir(tmp_path)
    sim = from_scene(pulsed)
    monkeypatch.chdir(tmp_path.parent)
    first = sim.run()["p_max_all"]
    save(-0.25)
    assert_close(sim.run(record="u_max_all", verbose=1)["p_max_all"], first)
    with pytest.raises(insonify.InputError, match=r"pulse\.csv has changed"):
        sim.run(threads=2)


def test_a_weaker_run_keeps_no_peak_of_a_stronger():
    source = {"source_points": [(3, 8)], "source_frequency": 5e5}
    whole = scene() | {"time": {}}
    sim = from_scene(whole, **source)
    sim.run(source_p=1e6)
    assert sim.run(source_p=1e3).materials == from_scene(whole, **source).run(source_p=1e3).materials


def test_a_pause_is_not_taken_for_the_end(tmp_path, caplog):
    path = kwave_file.write(tmp_path / "in.h5", kwave_file.simulation((12, 10), 5, p0_source_input=blob().T))
    sim = insonify.Simulation.from_file(path, device=DEVICE, record="p_final")
    sim.update(checkpoint_file=tmp_path / "state.h5", checkpoint_timesteps=3)
    with caplog.at_level(logging.WARNING, "insonify"):
        assert not sim.run_to_file(tmp_path / "out.h5")
    assert "is not finished" in caplog.text
    assert sim.run_to_file(tmp_path / "out.h5")


@pytest.fixture
def decimal_comma(tmp_path, monkeypatch):
    """A locale in glibc's format: the decimal mark, the thousands' mark, the grouping, both marks as wide
    characters, and the code set."""
    items = [b",\0\0\0", bytes(4), bytes(4), struct.pack("I", ord(",")), bytes(4), b"UTF-8\0\0\0"]
    offsets = [32 + 4 * index for index in range(len(items))]
    (tmp_path / "comma").mkdir()
    (tmp_path / "comma/LC_NUMERIC").write_bytes(struct.pack("8I", 0x20031114, 6, *offsets) + b"".join(items))
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "comma")
    yield
    assert locale.localeconv()["decimal_point"] == ","
    locale.setlocale(locale.LC_NUMERIC, before)


def test_the_callers_locale_changes_nothing(request):
    def results():
        return small(frequency=12.5e6, record="p_amp_all").run(), from_scene(scene()).run()

    expected = results()
    request.getfixturevalue("decimal_comma")
    for pair in zip(results(), expected, strict=True):
        assert_same(*pair)
    with pytest.raises(insonify.InputError, match=r"density is -0\.5"):
        small(density=-0.5)


def test_a_source_that_moves_into_a_gas_finds_it_laid_for_sound():
    density = np.full((20, 12), 1000.0)
    density[14:18] = 15
    settings = {"spacing": 0.5e-3, "sound_speed": 1500, "density": density, "steps": 60, "device": DEVICE}
    settings |= {"source_p": 1e3, "source_frequency": 5e5, "record": "p_final"}
    simulation = insonify.Simulation(source_points=[(3, 6)], **settings)
    simulation.run()
    fresh = insonify.Simulation(source_points=[(16, 6)], **settings)
    assert_same(simulation.run(source_points=[(16, 6)]), fresh.run())


def test_the_delays_of_one_run_do_not_lengthen_the_next():
    row = {"type": "linear_array", "count": 4, "pitch": "1 mm", "element": "point", "pressure": 1}
    row |= {"focus": ["10 mm", "3 mm"], "focusing": "medium"}
    sim = from_scene(scene() | {"time": {}, "transducers": [row]})
    assert_same(sim.run(), sim.run())


@pytest.mark.parametrize("placed", [False, True])
def test_a_side_run_is_repeated_only_if_it_would_find_something_else(placed, caplog, tmp_path):
    row = {"type": "linear_array", "count": 3, "pitch": "1 mm", "element": "point", "pressure": 1}
    ball = {"type": "sphere", "centre": ["5 mm", 0], "radius": "3 mm", "material": "brain"}
    given = {"version": 1, "domain": {"x": ["-4 mm", "9 mm"], "y": ["-4 mm", "4 mm"]}, "target": ["5 mm", 0]}
    given |= {"medium": {"regions": [ball]}, "drive": {"frequency": "500 kHz"}}
    given |= {"transducers": [row | {"focus": "target", "focusing": "medium"}]}
    poses = tmp_path / "poses.json"
    sim = from_scene(given | ({"placement": {"gap": "1 mm", "file": str(poses)}} if placed else {}))
    caplog.set_level(logging.INFO, "insonify")

    def run(side_runs, **settings):
        caplog.clear()
        poses.unlink(missing_ok=True)
        results = sim.run(**settings)
        assert caplog.text.count("Focusing ") == side_runs
        assert caplog.text.count("Placing ") == side_runs * placed
        assert poses.exists() == placed
        return results

    first = run(1)
    run(0, record="I_avg_all")
    assert_same(run(0, record=None), first)
    run(1, until_steady=0.05)
    run(1, transducers=[{"pitch": "1.1 mm"}])
    run(1, method="stepping")


@pytest.mark.parametrize("level", ["target_pressure", "free_water_pressure"])
def test_the_level_of_one_run_is_not_the_start_of_the_next(level):
    sim = from_scene(scene() | {"time": {}, "target": ["5 mm", 0], "level": {level: 7e5}})
    assert_same(sim.run(), sim.run())


def test_a_level_at_the_target_cannot_scale_a_callers_initial_pressure():
    sim = from_scene(scene() | {"time": {}, "target": ["5 mm", 0], "level": {"target_pressure": 1e5}})
    with pytest.raises(insonify.InputError, match="there is an initial pressure"):
        sim.run(p0=np.ones((21, 17)))
