"""The section `level`, against runs in water and sensors at the target."""

import numpy as np
import pytest

from tests.scene.harness import MM, domain

BOWL = {"type": "bowl", "radius_of_curvature": "12 mm", "diameter": "12 mm"}
WATER = {
    "domain": domain((0, 20), (0, 8), axisymmetric=True),
    "drive": {"frequency": "500 kHz"},
    "transducers": [BOWL],
}
HEAD = {
    "domain": domain((0, 20), (-8, 8)),
    "medium": {
        "regions": [
            {"type": "layer", "from": "4 mm", "material": "cortical_bone"},
            {"type": "layer", "from": "6 mm", "material": "brain"},
        ]
    },
    "drive": {"frequency": "500 kHz"},
    "transducers": [BOWL | {"type": "arc"}],
    "target": ["10.2 mm", "0.3 mm"],
}
AT_TARGET = {"sensors": [{"point": HEAD["target"]}]}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"transducers": [{"type": "piston", "diameter": "10 mm"}]},
        {k: HEAD[k] for k in ("domain", "transducers")},
    ],
    ids=["bowl", "piston", "arc"],
)
def test_a_level_in_free_water_is_that_of_the_main_lobe(scenes, changes):
    output = scenes.run(WATER | changes | {"level": {"free_water_pressure": "0.4 MPa"}})
    assert output["p_amp_all"][:, output["x"] > 5 * MM].max() == pytest.approx(4e5, rel=0.015)


@pytest.mark.parametrize("cycles", [2, 4])
@pytest.mark.parametrize(
    "changes", [{}, {k: HEAD[k] for k in ("domain", "transducers")}], ids=["bowl", "arc"]
)
def test_a_short_burst_gets_its_pressure_in_free_water(scenes, changes, cycles):
    drive = {"drive": WATER["drive"] | {"cycles": cycles}, "level": {"free_water_pressure": "0.4 MPa"}}
    assert scenes.run(WATER | changes | drive)["material_p_peak"] == pytest.approx(4e5, rel=0.015)


@pytest.mark.parametrize("burst", [{}, {"cycles": 12}, {"cycles": 4}], ids=["tone", "burst", "short"])
def test_an_intensity_in_free_water(scenes, burst):
    scene = WATER | {"drive": WATER["drive"] | burst, "level": {"free_water_intensity": "5 W/cm^2"}}
    assert scenes.run(scene)["material_I_SPPA"] == pytest.approx(5e4, rel=0.04)


@pytest.mark.parametrize(("cycles", "silence"), [(1.5, 0), (3, 2000)])
def test_a_pulse_from_a_file_gets_its_level_in_free_water(scenes, cycles, silence):
    t = np.arange(20 * cycles + 1) / 20
    pulse = -2 * np.sin(2 * np.pi * t) * np.sin(np.pi * t / cycles) ** 2
    np.savetxt(scenes.folder / "wave.csv", np.pad(pulse, (silence, 10)))
    scene = WATER | {"drive": WATER["drive"] | {"file": "wave.csv", "sample_rate": "10 MHz"}}
    output = scenes.run(scene | {"level": {"free_water_pressure": "0.4 MPa"}})
    assert output["material_p_peak"] == pytest.approx(4e5, rel=0.015)
    output = scenes.run(scene | {"level": {"free_water_intensity": "5 W/cm^2"}})
    assert output["material_I_SPPA"] == pytest.approx(5e4, rel=0.02)


def test_a_long_file_must_have_its_stated_frequency(scenes):
    np.savetxt(scenes.folder / "wave.csv", np.sin(2 * np.pi * np.arange(2000) / 16))
    scene = WATER | {"drive": WATER["drive"] | {"file": "wave.csv", "sample_rate": "10 MHz"}}
    assert "oscillate at 625 kHz" in scenes.refusal(scene | {"level": {"free_water_pressure": "0.4 MPa"}})


def test_free_water_needs_one_waveform_for_all_elements(scenes):
    np.savetxt(
        scenes.folder / "wave.csv", np.sin(np.arange(60)[:, None] * np.pi / 10 + [0, 1, 2]), delimiter=","
    )
    array = {"type": "linear_array", "count": 3, "pitch": "2 mm", "element": "line", "length": "1.5 mm"}
    drive = WATER["drive"] | {"file": "wave.csv", "sample_rate": "10 MHz"}
    scene = HEAD | {"drive": drive, "transducers": [array | {"pressure": 1e5}]}
    assert "3 columns, but a level in" in scenes.refusal(scene | {"level": {"free_water_pressure": 1e5}})
    assert "3 columns, but the report" in scenes.refusal(scene | {"record": {"report": "r.html"}})


def test_each_transmission_gets_the_level(scenes):
    scene = HEAD | {"transmissions": [{}, {"position": [MM, MM]}], "record": AT_TARGET}
    output = scenes.run(scene | {"level": {"target_pressure": "300 kPa"}})
    assert output["p_amp"] == pytest.approx([3e5, 3e5], rel=0.003)
    assert output["element_pressure"][0] != pytest.approx(output["element_pressure"][1], rel=0.01)


@pytest.mark.parametrize("method", ["steady", "stepping"])
def test_a_level_at_the_target_scales_every_result_and_the_drive(scenes, method):
    scene = HEAD | {"time": {"method": method}, "record": AT_TARGET | {"results": ["p_amp", "I_avg"]}}
    scaled = scenes.run(scene | {"level": {"target_pressure": "300 kPa"}})
    assert scaled["p_amp"] == pytest.approx(3e5, rel=0.003)
    direct = scenes.run(
        scene | {"transducers": [HEAD["transducers"][0] | {"pressure": scaled["element_pressure"]}]}
    )
    for name in ("p_amp", "Ix_avg", "p_amp_all", "material_p_peak", "material_I_SPPA"):
        np.testing.assert_allclose(scaled[name], direct[name], rtol=2e-3, atol=1e-4 * direct[name].max())


def test_an_intensity_at_the_target_takes_the_impedance_there(scenes):
    output = scenes.run(HEAD | {"level": {"target_intensity": "2 W/cm^2"}, "record": AT_TARGET})
    assert output["p_amp"] ** 2 / (2 * 1560 * 1040) == pytest.approx(2e4, rel=0.006)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"level": {"target_pressure": 1e5, "free_water_pressure": 1e5}}, "has 2 keys"),
        ({"level": {"target_pressure": "-1 kPa"}}, "level.target_pressure"),
        ({"level": {"target_intensity": "1 kPa"}}, "W/cm^2"),
        ({"level": {"target_pressure": 500}}, 'as in "500 kPa"'),
        ({"level": {"free_water_intensity": 20}}, 'as in "20 W/cm^2"'),
        ({"target": None}, 'needs a "target"'),
        ({"target": ["30 mm", 0]}, "domain"),
        ({"record": AT_TARGET | {"results": ["p_raw"]}}, "time series or snapshots are recorded"),
        ({"record": {"snapshot_steps": 50}}, "time series or snapshots are recorded"),
        (
            {
                "transducers": [BOWL | {"type": "arc", "pressure": 0}],
                "level": {"free_water_pressure": "1 Pa"},
            },
            "radiates",
        ),
    ],
)
def test_a_level_that_cannot_be_met_is_refused(scenes, changes, message):
    scene = HEAD | {"level": {"target_pressure": 1e5}} | changes
    assert message in scenes.refusal({key: value for key, value in scene.items() if value})
