"""The grid, the duration and the signals that a job gets when it leaves them open."""

import insonify
import numpy as np
import pytest

from tests.problem.routes import Said
from tests.scene.harness import MM, Scenes, error
from tests.solver import BINARY

TONE = {"frequency": 500e3}
LINE = {"type": "line", "length": 4 * MM, "position": [MM, 0], "pressure": 1e3}
SMALL = {"x": [0, 10 * MM], "y": [-4 * MM, 4 * MM]}


def scene(keep_steep=None, **sections):
    given = {"version": 1, "domain": SMALL, "drive": TONE, "transducers": [LINE]} | sections
    with insonify.Simulation.from_scene(given, threads=1, device="cpu") as simulation:
        return simulation.run(keep_steep=keep_steep)


def tube(**settings):
    """A plane wave along x."""
    given = {"shape": (64, 1), "spacing": 0.5 * MM, "sound_speed": 1500, "source_points": [(2, 0)]}
    given |= {"sensor_points": [(12, 0), (60, 0)], "threads": 1, "device": "cpu"}
    with insonify.Simulation(**given | settings) as simulation:
        return simulation.run()


def test_an_echo_from_the_far_end_is_heard():
    wall = {"type": "layer", "from": 27 * MM, "material": "cortical_bone"}
    results = scene(
        domain={"x": [0, 30 * MM], "y": [-4 * MM, 4 * MM]},
        medium={"regions": [wall]},
        drive=TONE | {"cycles": 3},
        record={"sensors": ["elements"]},
    )
    late = abs(results["p"][0]) * (results["t"] > 20e-6)
    assert results["t"][late.argmax()] == pytest.approx(2 * 26 * MM / 1500 + 3e-6, abs=1e-6)


def test_a_long_burst_and_its_delay_are_played_to_the_end():
    burst = np.sin(2 * np.pi * 500e3 * 60e-9 * np.arange(2000)) * np.hanning(2000)
    results = tube(dt=60e-9, source_p=burst, source_delays=100e-6, record="p_max")
    assert results["p_max"] == pytest.approx(1, rel=0.005)


@pytest.mark.parametrize("timing", [{}, {"duration": 60e-6}, {"method": "stepping"}], ids=str)
def test_results_of_a_tone_leave_out_the_silence_and_the_ramp(timing):
    results = tube(source_p=1, source_frequency=500e3, record=["p_amp", "p_rms", "I_avg"], **timing)
    assert results["p_amp"] == pytest.approx(1, rel=0.01)
    assert results["p_rms"] == pytest.approx(0.5**0.5, rel=0.01)
    assert results["Ix_avg"] == pytest.approx(1 / 3e6, rel=0.02)


def test_a_series_starts_at_zero_beside_an_amplitude():
    results = tube(source_p=1, source_frequency=500e3, record=["p", "p_amp"], duration=60e-6)
    assert results["t"][0] == 0
    assert results["p_amp"] == pytest.approx(1, rel=0.01)


def test_bone_elsewhere_leaves_the_phase_in_water_alone():
    speed = np.where(np.arange(220)[:, None] < 4, 2800.0, 1500.0)
    places = {"source_points": [(12, 0)], "sensor_points": [(24, 0), (212, 0)], "shape": (220, 1)}
    drive = {"source_p": 1, "source_frequency": 500e3, "record": "p_amp", "method": "stepping"}
    phases = tube(sound_speed=speed, **places, **drive)["p_phase"]
    assert abs(np.angle(np.exp(1j * (np.diff(phases)[0] + 2 * np.pi * 500e3 * 0.094 / 1500)))) < 0.01


def test_an_imposed_source_stays_a_wall_after_its_signal():
    pulse = np.exp(-(((np.arange(64)[:, None] - 30) / 3) ** 2))
    given = {"source_points": [(40, 0)], "source_dirichlet": 1, "source_p": np.zeros(3), "dt": 50e-9}
    behind = tube(p0=pulse, **given, record="p_max")["p_max"][1]
    assert behind < 0.1  # an open tube passes 0.5


@pytest.mark.parametrize("points", [6, 15])
def test_refining_an_axisymmetric_scene_keeps_its_edges_silent(points):
    x = np.arange(8, 25) * MM
    results = scene(
        domain={
            "x": [-3 * MM, 25 * MM],
            "y": [0, 4 * MM],
            "axisymmetric": True,
            "points_per_wavelength": points,
        },
        drive={"frequency": 250e3},
        transducers=[{"type": "point", "pressure": 1}],
        record={"sensors": [{"points": np.c_[x, 0 * x]}]},
    )
    assert results["p_amp"] == pytest.approx(2 * np.pi * 250e3 / 1500 * (0.5 * MM) ** 2 / (2 * x), rel=0.01)


@pytest.mark.parametrize(
    ("method", "points", "length", "axisymmetric"),
    [("steady", 6, 100, False), ("stepping", 18, 66, False), ("stepping", 6, 100, True)],
)
def test_sound_that_grazes_the_layer_does_not_come_back(method, points, length, axisymmetric):
    """A cylindrical or a spherical wave in a narrow domain."""
    domain = {
        "x": [0, length * MM],
        "y": [0, MM],
        "axisymmetric": axisymmetric,
        "points_per_wavelength": points,
    }
    source = {"type": "point", "position": [0, 0], "pressure": 1}
    found = scene(domain=domain, transducers=[source], time={"method": method})
    unspread = (found["p_amp_all"][:, 0] * found["x"] ** (1 if axisymmetric else 0.5))[2 * points :]
    assert unspread == pytest.approx(unspread[0], rel=0.03)


@pytest.mark.parametrize("source", ["samples", "p0"])
def test_a_fine_axisymmetric_array_keeps_its_edges_silent(source):
    """A spherical wave, which has passed the sensor well before an echo could come."""
    x, y = np.ogrid[-16:48, :32]
    ball, time = np.exp(-(x**2 + y**2) / 36), np.linspace(0, 1, 41)
    samples = {"source_points": np.argwhere(ball > 1e-3), "source_weights": ball[ball > 1e-3]}
    samples |= {"source_p": np.sin(2 * np.pi * time) * np.sin(np.pi * time) ** 2, "source_sample_rate": 20e6}
    given = {"shape": ball.shape, "spacing": MM / 8, "axisymmetric": 1, "sensor_points": [(46, 0)]}
    found = tube(
        **given | (samples if source == "samples" else {"source_points": None, "p0": ball}), duration=12e-6
    )
    assert abs(found["p"][0, found["t"] > 6e-6]).max() < 0.015 * abs(found["p"]).max()


def test_the_radial_velocity_of_a_spherical_wave_next_to_the_axis():
    radii = np.array([0.3, 1, 2.5]) * MM
    results = scene(
        domain={"x": [-3 * MM, 22 * MM], "y": [0, 6 * MM], "axisymmetric": True},
        drive={"frequency": 250e3},
        transducers=[{"type": "point", "pressure": 1}],
        record={"sensors": [{"points": np.c_[[18 * MM] * 3, radii]}], "results": ["u_rms", "I_avg"]},
    )
    assert results["uy_rms"] / results["ux_rms"] == pytest.approx(radii / (18 * MM), rel=0.03)
    assert results["Iy_avg"] / results["Ix_avg"] == pytest.approx(radii / (18 * MM), rel=0.03)


def test_a_burst_that_is_cut_off_gets_a_warning():
    with Said() as said:
        scene(drive=TONE | {"cycles": 6}, time={"duration": 10e-6})
    assert any("the burst lasts until 12 us" in line for line in said.warnings)


def test_sound_in_air_sets_the_grid_beside_a_solid():
    steel = {"materials": {"steel": {"speed": 5900, "density": 7850}}}
    results = scene(
        medium=steel
        | {"background": "air", "regions": [{"type": "layer", "from": 8 * MM, "material": "steel"}]},
        drive={"frequency": 40e3, "cycles": 8},
        time={"duration": 2e-6},
    )
    assert np.diff(results["x"][:2]) == pytest.approx(343.2 / 40e3 / 9, rel=0.002)


def strong_beam(**domain):
    return scene(
        domain={"x": [0, 8 * MM], "y": [0, 3.5 * MM], "axisymmetric": True} | domain,
        medium={"background": "fluid", "materials": {"fluid": {"speed": 1500, "density": 1000, "b_on_a": 5}}},
        drive={"frequency": 1e6, "cycles": 3},
        time={"duration": 7.5e-6},
        transducers=[{"type": "bowl", "diameter": 7 * MM, "radius_of_curvature": 6 * MM, "pressure": 5e6}],
    )["p_max_all"].max()


@pytest.mark.long
def test_the_grid_carries_the_harmonics_that_a_beam_grows():
    fine = strong_beam(points_per_wavelength=28)
    assert strong_beam() == pytest.approx(fine, rel=0.02)
    with Said() as said:
        assert np.isnan(strong_beam(points_per_wavelength=6))
    assert any("too coarse for the wave" in warning for warning in said.warnings)


@pytest.fixture
def waveform(tmp_path):
    def drive(*frequencies, count=300):
        time = np.arange(count) / 50e6
        np.savetxt(
            tmp_path / "wave.csv", np.hanning(count) * np.sin(2 * np.pi * np.outer(frequencies, time)).sum(0)
        )
        return {"file": str(tmp_path / "wave.csv"), "sample_rate": 50e6}

    return drive


def test_samples_beyond_the_grid_are_refused_and_never_aliased(waveform):
    grid = SMALL | {"spacing": 0.5 * MM}
    clean = scene(domain=grid, drive=waveform(0.5e6))["p_max_all"]
    with pytest.raises(insonify.InputError, match=r"points a wavelength at 10.5 MHz"):
        scene(domain=grid, drive=waveform(10.5e6))
    with pytest.raises(insonify.InputError, match=r"up to 1.5 MHz, and 50 % of the source's energy"):
        scene(domain=grid, drive=waveform(0.5e6, 10.5e6))
    with Said() as said:
        mixed = scene(keep_steep=True, domain=grid, drive=waveform(0.5e6, 10.5e6))
    assert error(mixed["p_max_all"], clean) < 0.002
    assert "50 % of the source's energy lies above" in said.warnings[0]


@pytest.mark.parametrize(
    ("drive", "points", "cause"),
    [(TONE, 2.4, "at least 2.75"), (TONE | {"cycles": 1}, 4, "energy lies above")],
)
def test_a_grid_that_would_weaken_the_drive_is_refused(drive, points, cause):
    with pytest.raises(insonify.InputError, match=cause):
        scene(domain=SMALL | {"points_per_wavelength": points}, drive=drive)


def test_an_array_is_refused_for_sound_beyond_its_grid_and_not_for_noise():
    time = np.arange(400) / 40e6
    low, high = np.hanning(400) * np.sin(2 * np.pi * np.outer([0.5e6, 3e6], time))
    noise = np.random.default_rng(1).normal(size=400)
    with pytest.raises(insonify.InputError, match=r"up to 1.5 MHz, and 14 % of the source's energy"):
        tube(source_p=low + 0.4 * high, source_sample_rate=40e6)
    assert tube(source_p=[0, 1, -1, 0], source_sample_rate=10e6, keep_steep=True)["p"].any()
    for signal in low + 0.2 * noise, np.hanning(9):
        assert abs(tube(source_p=signal, source_sample_rate=40e6)["p"]).max() > 0.1


def test_sound_in_air_is_not_followed_into_water():
    air = (np.arange(64) < 30)[:, None]
    fields = {"sound_speed": np.where(air, 343, 1500), "density": np.where(air, 1.2, 1000), "dt": 1e-8}
    for source in {"source_p": [0, 1, 0]}, {"source_points": None, "p0": 1.0 * air}:
        with pytest.raises(insonify.InputError, match="the source lies in a gas"):
            tube(**fields, **source)
    medium = {"background": "air", "regions": [{"type": "layer", "from": 8 * MM, "material": "water"}]}
    with pytest.raises(insonify.InputError, match=r"the sensor at \(9, 0, 0\) mm lies in water"):
        scene(medium=medium, drive={"frequency": 1e5}, record={"sensors": [{"point": [9 * MM, 0]}]})


def test_a_source_may_reach_into_the_air_beside_a_sample():
    wet = np.tile(abs(np.arange(24) - 12) < 8, (64, 1))
    given = {"sound_speed": np.where(wet, 1500, 343), "density": np.where(wet, 1000, 1.2), "shape": None}
    given |= {"source_p": np.hanning(40), "dt": 5e-8, "steps": 120, "sensor_points": [(12, 12)]}
    across, inside = (
        tube(**given, source_points=[(2, y) for y in ys])["p"] for ys in (range(24), range(5, 20))
    )
    assert error(across, inside) < 0.02


@pytest.mark.parametrize("sampled", [False, True], ids=["tone", "samples"])
def test_each_source_is_held_to_the_grid_that_metal_needs(sampled):
    def source(frequency):
        burst = np.hanning(200) * np.sin(2 * np.pi * frequency * np.arange(200) / 20e6)
        samples = {"source_p": burst, "source_sample_rate": 20e6}
        return samples if sampled else {"source_p": 1, "source_frequency": frequency}

    plate = abs(np.arange(64) - 30) < 2
    steel = {"sound_speed": np.where(plate, 5900, 1500), "density": np.where(plate, 7850, 1000)}
    sim = insonify.Simulation(
        **steel, spacing=0.5 * MM, source_points=[2], steps=600, record="p_final", device="cpu"
    )
    sim.run(**source(250e3))
    with pytest.raises(insonify.InputError, match="could pass several times"):
        sim.run(**source(750e3))


def test_water_keeps_its_phase_in_an_array_that_is_mostly_bone():
    speed = np.where(np.arange(220) < 70, 1500, 2800)[:, None]
    tone = {"source_p": 1, "source_frequency": 500e3, "method": "stepping", "record": "p_amp"}
    phases = tube(shape=speed.shape, sound_speed=speed, density=1.5e6 / speed, **tone)["p_phase"]
    assert abs(np.angle(np.exp(1j * np.diff(phases)), deg=True)) < 2  # they lie 8 wavelengths apart


def test_an_array_cannot_make_a_wall_from_a_huge_density():
    with pytest.raises(insonify.InputError, match=r"density reaches 1e\+06; .* \"rigid\""):
        tube(density=np.where(np.arange(64) < 30, 1e3, 1e6)[:, None], source_p=[0, 1, 0], dt=1e-8)


@pytest.mark.long
@pytest.mark.parametrize("sampled", [False, True], ids=["burst", "samples"])
def test_elements_that_share_a_long_signal_radiate_as_with_their_own(waveform, sampled):
    def heard(duration):
        array = {"type": "linear_array", "element": "point", "count": 4096, "pitch": 1.5e-6, "pressure": 1}
        return scene(
            domain=SMALL | {"spacing": 0.5 * MM, "pml": 6},
            drive=waveform(0.5e6, count=3000) | TONE if sampled else TONE | {"cycles": 30},
            time={"duration": duration},
            transducers=[array | {"focus": [6 * MM, 3 * MM]}],
            record={"sensors": [{"point": [9 * MM, 2 * MM]}]},
        )["p"][0]

    own = heard(20e-6)  # too short to need sharing
    assert error(heard(60e-6)[: len(own)], own) < 0.003


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ({"source_uy": 1}, "source_uy is a velocity along y, where the grid has one point"),
        ({"source_p": 1, "source_delays": 5, "duration": 40e-6}, "but the run ends at 40"),
    ],
)
def test_a_source_that_never_acts_is_refused(source, words):
    with pytest.raises(insonify.InputError, match=words):
        tube(source_frequency=500e3, record="p_max", **source)


@pytest.mark.parametrize("exponent", [0.9, 1.01, 1.1])
def test_a_dispersion_that_swamps_the_stiffness_is_refused(exponent):
    loss = {"alpha_coeff": 40, "alpha_power": exponent, "source_p": 1, "source_frequency": 500e3}
    with pytest.raises(insonify.InputError, match="where the dispersion term"):
        tube(alpha_mode="no_absorption", **loss)


def test_each_of_many_materials_has_its_own_peak():
    """More than 64, so that several share a bit in the search. A plane wave decays through them."""
    gel = {"speed": 1500, "density": 1000, "loss": "10 dB/cm", "frequency": 500e3}
    starts = 4 * MM + 0.1 * MM * np.arange(150)
    layers = [{"type": "layer", "from": x, "material": f"m{i}"} for i, x in enumerate(starts)]
    peaks = scene(
        domain={"x": [0, 22 * MM]},
        transducers=[{"type": "point", "position": [MM], "pressure": 1e3}],
        medium={"materials": {f"m{i}": gel for i in range(150)}, "regions": layers},
    ).materials
    found = np.array([peaks[f"m{i}"]["p_peak"] for i in range(150)])
    assert found == pytest.approx(1e3 * 10 ** (-50 * (starts - 4 * MM)), rel=0.02)


def test_a_frequency_without_its_unit_is_refused():
    with pytest.raises(insonify.InputError, match=r'drive.frequency is 500 Hz.*"500 kHz"'):
        scene(drive={"frequency": 500})


def test_an_amplitude_taken_during_the_ramp_is_left_out():
    with Said() as said:
        results = scene(
            drive=TONE | {"ramp": 60},
            time={"duration": 10e-6},
            record={"results": ["p_amp_all", "p_max_all"]},
        )
    assert any("changes until 108 us" in line for line in said.warnings)
    assert np.isnan(results["p_amp_all"]).all() and results["p_max_all"].max() > 0


SAMPLED = np.sin(np.pi * np.arange(700) / 8) * np.minimum(1, np.arange(700) / 32)  # 500 kHz at 8 MHz
AS_SAMPLES = {"source_p": SAMPLED, "source_sample_rate": 8e6, "source_frequency": None, "frequency": 500e3}


@pytest.mark.parametrize(
    "late",
    [
        {"source_delays": 50e-6},
        {"source_ramp": 30},
        {"duration": 22e-6},
        AS_SAMPLES | {"source_p": np.r_[np.zeros(400), SAMPLED]},
    ],
    ids=["delay", "ramp", "far", "samples"],
)
def test_so_is_one_where_the_risen_wave_has_not_arrived(late):
    record = ["p_amp", "p_rms", "I_avg", "p_amp_all", "p_max"]
    results = tube(**{"source_p": 1, "source_frequency": 500e3, "duration": 70e-6, "record": record} | late)
    for name, right in {"p_amp": 1, "p_rms": 0.5**0.5, "Ix_avg": 1 / 3e6}.items():
        assert results[name] == pytest.approx([right, np.nan], rel=0.02, nan_ok=True)
    assert results["p_amp_all"][9, 0] == pytest.approx(1, rel=0.02)
    assert np.isfinite(results["p_max"]).all()


@pytest.mark.parametrize(
    "timing", [{"until_steady": 1e-3}, {"duration": 60e-6}, {"duration": 60e-6, "frequency": None}], ids=str
)
def test_the_rms_of_a_sampled_tone_leaves_out_the_silence(timing):
    results = tube(**AS_SAMPLES | timing, record=["p_rms", "I_avg"])
    assert results["p_rms"] == pytest.approx(0.5**0.5, rel=0.01)
    assert results["Ix_avg"] == pytest.approx(1 / 3e6, rel=0.02)


def test_samples_that_end_before_the_field_is_steady_have_no_amplitude():
    results = tube(**AS_SAMPLES | {"source_p": SAMPLED[:100]}, until_steady=1e-3, record=["p_amp", "p_max"])
    assert np.isnan(results["p_amp"]).all() and results["p_max"] == pytest.approx(1, rel=0.1)


def test_a_scene_that_no_cpu_can_hold_is_refused_before_its_medium_is_laid(tmp_path):
    scenes = Scenes(tmp_path, ("sh", "-c", 'ulimit -v 1500000; exec "$@"', "sh", BINARY))
    skull = {"regions": [{"type": "layer", "from": 0.1, "material": "skull"}]}
    head = {"domain": dict.fromkeys("xyz", (0, 0.14)), "medium": skull, "drive": TONE | {"cycles": 8}}
    head["transducers"] = [{"type": "point", "position": [MM] * 3, "pressure": 1}]
    assert "fewer points a wavelength" in scenes.refusal(head)
