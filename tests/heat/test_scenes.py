"""A scene's protocol: from the sound to the heat, its peaks, and what is refused."""

import json
from dataclasses import asdict

import insonify
import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu

from tests.heat import exact
from tests.heat.exact import BONE, BRAIN, WATER
from tests.scene.harness import MM, domain

H = 0.5e-3
PISTON = {"type": "piston", "diameter": "8 mm", "pressure": "300 kPa"}


def slab(material, first, last):
    return {"type": "box", "from": [first * MM, -1], "to": [last * MM, 1], "material": material}


def scene(protocol, *regions, **more):
    return {
        "domain": domain((0, 20), (-8, 8)),
        "medium": {"regions": list(regions or [slab("brain", 3, 30)])},
        "drive": {"frequency": "500 kHz"},
        "transducers": [{"type": "line", "length": "8 mm", "pressure": "300 kPa"}],
        "protocol": protocol,
    } | more


def finer_solution(output, tissue_at, duration, fine=3):
    """Of the output's own heating, by implicit steps on cells that are `fine` times smaller."""
    source = ndimage.zoom(output["Q_term_all"].astype(float), fine, order=3, grid_mode=True, mode="reflect")
    x = output["x"][0] + H * ((np.arange(source.shape[1]) + 0.5) / fine - 0.5)
    k, capacity, washout = (
        np.array([getattr(tissue_at(at), name) for at in x])
        for name in ("conductivity", "capacity", "washout")
    )

    def conduction(between):
        difference = sparse.diags([-1.0, 1.0], [0, 1], (len(between), len(between) + 1))
        return difference.T @ sparse.diags(between * (fine / H) ** 2) @ difference

    rows, steps = len(source), 40
    loss = sparse.kron(
        sparse.eye(rows), conduction(2 / (1 / k[1:] + 1 / k[:-1])) + sparse.diags(washout * capacity)
    )
    loss += sparse.kron(conduction(np.ones(rows - 1)), sparse.diags(k))
    storage = np.tile(capacity, rows) * steps / duration
    solve = splu((loss + sparse.diags(1.5 * storage)).tocsc()).solve
    rise, before = np.zeros(source.size), -source.ravel() / storage
    for _ in range(steps):
        rise, before = solve(source.ravel() + storage * (2 * rise - before / 2)), rise
    return x, rise.reshape(source.shape)


def test_heat_across_bone_whose_faces_lie_between_the_points(scenes):
    front, back = 6 - 1 / 12, 11 + 1 / 12
    regions = slab("brain", back, 30), slab("cortical_bone", front, back)
    got = scenes.run(scene({"train": "30 s", "cooling": 0}, *regions, target=["13.1 mm", "0.2 mm"]))
    x, want = finer_solution(got, lambda x: WATER if x < front * MM else BONE if x < back * MM else BRAIN, 30)
    np.testing.assert_allclose(got["dT_max_all"], want[1::3, 1::3], atol=0.02 * want.max())

    along = want.max(axis=0)
    at_face = along[x > back * MM][:2] @ [1.5, -0.5]
    water, brain, bone = got["material_dT_max"]
    assert bone == pytest.approx(want.max(), rel=0.02)
    assert brain == pytest.approx(at_face, rel=0.02)
    assert got["history_dT_target"][-1] == pytest.approx(
        np.interp(13.1 * MM, x, want[len(want) // 2 + 1]), rel=0.02
    )
    for name, peak in (("peak", max(water, bone)), ("bone", bone), ("brain", brain)):
        assert got[f"history_dT_{name}"].max() == pytest.approx(peak, rel=0.02 if name == "brain" else 5e-3)
    assert "history_dT_skin" not in got
    for name, material in (("brain", 1), ("bone", 2)):
        want = exact.dose(got["history_t"], got[f"history_dT_{name}"])
        assert got["material_CEM43"][material] == pytest.approx(want, rel=0.05)
    assert got["material_CEM43"].max() >= 0.99 * got["CEM43_all"].max()
    assert "Heat      cortical_bone: up" in scenes.log


def still(**more):
    """A tissue from which no blood takes heat."""
    return {"background": "gel", "materials": {"gel": {"like": "brain", "perfusion": 0} | more}}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"time": {"method": "stepping"}},
        {"domain": domain((0, 12), (0, 6), axisymmetric=True), "transducers": [PISTON]},
        {"target": ["9 mm", 0], "level": {"target_pressure": "1 MPa"}},
    ],
    ids=["steady", "stepped", "axisymmetric", "scaled"],
)
def test_the_rise_holds_the_share_of_the_absorbed_energy(scenes, changes):
    protocol = {"pulse": "2 ms", "pulse_interval": "4 ms", "train": "20 ms", "cooling": 0}
    got = scenes.run(scene(protocol, medium=still(heat_share=0.3), **changes))
    want = 0.3 * 0.01 * got["Q_term_all"] / BRAIN.capacity
    np.testing.assert_allclose(got["dT_max_all"], want, atol=0.02 * want.max())
    assert got["dT_max_all"].max() == pytest.approx(want.max(), rel=0.02)


def test_a_burst_heats_as_that_many_periods_of_a_tone(scenes):
    small = {"medium": still(), "domain": domain((0, 8), (-5, 5))}
    timing = {"pulse_interval": "1 ms", "train": "10 ms", "cooling": 0}
    tone = scenes.run(scene(timing | {"pulse": "60 us"}, **small))
    drive = {"frequency": "500 kHz", "cycles": 30, "envelope": "rectangular"}
    burst = scenes.run(scene(timing, drive=drive, **small))
    assert burst["dT_max_all"][:, 4:].sum() == pytest.approx(tone["dT_max_all"][:, 4:].sum(), rel=0.03)
    assert "protocol.pulse is 0.0005 s, but a pulse is one firing" in scenes.refusal(
        scene(timing | {"pulse": "0.5 ms"}, drive=drive, **small)
    )


def test_air_takes_no_heat_and_gets_no_hotter_than_what_it_touches(scenes):
    bubble = {"type": "sphere", "centre": ["10 mm", "0.2 mm"], "radius": "3.1 mm", "material": "air"}
    got = scenes.run(scene({"train": "10 s", "cooling": 0}, medium=still() | {"regions": [bubble]}))
    distance = np.hypot(got["x"] - 10 * MM, got["y"][:, None] - 0.2 * MM)
    tissue = np.clip((distance - 3.1 * MM) / H + 0.5, 0, 1)
    stored = np.sum(tissue * BRAIN.capacity * got["dT_max_all"])
    assert stored == pytest.approx(10 * np.sum(tissue * got["Q_term_all"]), rel=0.02)
    assert got["dT_max_all"][tissue < 1].max() <= got["dT_max_all"][tissue == 1].max()


def test_a_sonication_may_take_its_sound_from_another_run(scenes):
    def aimed(y, protocol):
        line = {"type": "line", "length": "5 mm", "position": [0, y * MM], "pressure": "2 MPa"}
        return scene(protocol, medium=still(heat_share=0.5), transducers=[line], target=["8 mm", "-1 mm"])

    timings = [
        {"train": 6, "cooling": 2},
        {"train": 4, "power": 0.7, "cooling": 0},
        {"train": 3, "cooling": 5},
    ]
    first = scenes.run(aimed(-2, {"train": 1}))
    (scenes.folder / "out.h5").rename(scenes.folder / "first.h5")
    other = {"sound": "first.h5"}
    got = scenes.run(
        aimed(3, [timings[0] | other, timings[1], timings[2] | other]), "--report", "report.html"
    )

    tissue, rise, highest, dose = asdict(BRAIN) | {"perfusion": 0}, 0, 0, 0
    for sound, timing in zip((first, got, first), timings, strict=True):
        step = insonify.heat(
            0.5 * sound["Q_term_all"],
            H,
            protocol=timing,
            initial_rise=rise,
            device="cpu",
            threads=1,
            **tissue,
        )
        rise, highest, dose = (
            step["dT_final"],
            np.maximum(highest, step["dT_max_all"]),
            dose + step["CEM43_all"],
        )
    assert highest.max() > 3
    np.testing.assert_allclose(got["dT_max_all"], highest, atol=2e-3 * highest.max())
    np.testing.assert_allclose(got["CEM43_all"], dose, rtol=0.01)
    assert got["history_dT_target"][-1] == pytest.approx(rise[14, 16], rel=5e-3)
    assert "take their sound from other runs" in (scenes.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"domain": domain((0, 20), (-7, 9))}, "its points end at y = -7 mm, and this scene's at -8 mm"),
        ({"domain": domain((0, 20), (-8, 8), spacing=1)}, "x has 21 values, and this scene's has 41"),
        ({"drive": {"frequency": "500 kHz", "cycles": 2}}, "its drive is a pulse"),
        ({}, "its scene has no protocol"),
        ({"medium": "water", "protocol": {"train": 1}}, "its medium absorbs in other places"),
    ],
)
def test_the_sound_of_an_unlike_run_is_refused(scenes, changes, message):
    scenes.run({key: value for key, value in (scene(None) | changes).items() if value})
    (scenes.folder / "out.h5").rename(scenes.folder / "first.h5")
    assert message in scenes.refusal(scene({"train": 1, "sound": "first.h5"}))


def test_a_wide_beam_cools_until_its_dose_is_complete(scenes):
    wide = {
        "medium": still(),
        "domain": domain((0, 30), (-16, 16), spacing=1),
        "drive": {"frequency": "250 kHz"},
    }
    wide["transducers"] = [{"type": "line", "length": "14 mm", "pressure": "2 MPa"}]
    minute, hour = (scenes.run(scene({"train": 8, "cooling": each}, **wide)) for each in (60, 3600))
    got = scenes.run(scene({"train": 8}, **wide), "--report", "report.html")
    assert minute["material_CEM43"] < 0.85 * hour["material_CEM43"]
    assert got["material_CEM43"] == pytest.approx(hour["material_CEM43"], rel=0.05)
    assert got["CEM43_all"].max() == pytest.approx(got["material_CEM43"], rel=0.02)
    report = json.loads((scenes.folder / "report.json").read_text())
    assert 8 + report["protocol"][0]["cooling"] == got["history_t"][-1]


def test_a_paused_run_has_no_temperatures_yet(scenes):
    given = scene({"train": "1 s"})
    flags = "--checkpoint_file", "run.ckpt", "--checkpoint_timesteps"
    paused = scenes.run(given, *flags, 3)
    assert all(
        np.isnan(paused[name]).all() for name in ("dT_max_all", "CEM43_all", "material_dT_max", "history_t")
    )
    resumed = scenes.run(given, *flags, 10000)
    assert resumed["history_t"][-1] == 61
    np.testing.assert_allclose(resumed["dT_max_all"], scenes.run(given)["dT_max_all"], rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        (
            {"pulse": "300 ms", "pulse_interval": "200 ms", "train": 1},
            "protocol.pulse is 0.3 s; expected no more than pulse_interval, which is 0.2 s",
        ),
        ({"pulse": 20, "pulse_interval": 200, "train": "80 s"}, "pulse is 20, which would be in seconds"),
        ({"train": "20 ms", "train_interval": 100, "trains": 9}, 'expected "100 ms" or "100 s"'),
        ({"pulse": 0.3, "pulse_interval": 1, "train": "80 s"}, 'expected "1 ms" or "1 s"'),
        (
            {"pulse": "20 s", "pulse_interval": "200 s", "train": "80 s"},
            "pulse_interval is 200 s; expected no more than train",
        ),
        (
            {"train": 3, "train_interval": 2, "trains": 2},
            "train is 3 s; expected no more than train_interval",
        ),
        ({"pulse": 0.1, "train": 3}, '"pulse_interval" is missing'),
        ({"pulse": 0.1, "pulse_interval": 0.2}, '"train" is missing'),
        ({"train": 1, "trains": 2}, '"train_interval" is missing'),
        ({"train": 1, "train_interval": 2}, '"trains" is missing'),
        ({"train": 1, "train_interval": 2, "trains": 2.5}, "trains is 2.5; expected a whole number"),
        ({"train": 1, "train_interval": 1000, "trains": 1000}, "expected no more than a day"),
        ({"train": 1, "cooling": -1}, "protocol.cooling is"),
        ([{"train": 1}, {"train": 1, "power": 2}], "power is 2; expected a share"),
        ([], "protocol has 0 sonications"),
    ],
)
def test_a_faulty_protocol_is_refused_by_name(scenes, protocol, message):
    assert message in scenes.refusal(scene(protocol))


def test_a_material_without_thermal_values_is_refused(scenes):
    medium = {"background": "oil", "materials": {"oil": {"speed": 1450, "density": 900}}}
    assert 'material oil, which lacks the key "conductivity"' in scenes.refusal(
        scene({"train": 1}, medium=medium)
    )
