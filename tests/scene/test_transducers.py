"""Transducers, drives and sensors against the Rayleigh integral and closed forms."""

import numpy as np
import pytest
from scipy.special import hankel2

from tests.scene.harness import FREQUENCY, MM, SPEED, K, domain, error, positions

TONE = {"frequency": "500 kHz"}
HALF_PLANE = domain((0, 24), (0, 10), axisymmetric=True)
PLANE = domain((0, 20), (-8, 8))


def midpoints(low, high, count):
    return low + (np.arange(count) + 0.5) * (high - low) / count


def cap(inner, outer, radius=1e3):
    """Points and areas of a ring of a sphere about the x axis, with its apex at 0."""
    low, high = np.arcsin(inner / radius), np.arcsin(outer / radius)
    polar, around = np.meshgrid(midpoints(low, high, 60), midpoints(0, 2 * np.pi, 72))
    sine = np.sin(polar)
    points = radius * np.stack([1 - np.cos(polar), sine * np.cos(around), sine * np.sin(around)], axis=-1)
    return points.reshape(-1, 3), (radius**2 * sine * (high - low) / 60 * 2 * np.pi / 72).ravel()


def rayleigh(points, sizes, targets, planar=False):
    r = np.linalg.norm(targets[..., None, :] - points, axis=-1)
    return (K / 2 * hankel2(0, K * r) if planar else 1j * K * np.exp(-1j * K * r) / (2 * np.pi * r)) @ sizes


def amplitude_error(output, want, beyond):
    """Over a third of the points each way, from x = `beyond` on."""
    some = (slice(None, None, 3),) * output["p_amp_all"].ndim
    where = positions(output)[some]
    far = where[..., 0] > beyond
    return error(output["p_amp_all"][some][far], abs(want(where[far])))


@pytest.mark.parametrize(
    "transducer, surface",
    [
        ({"type": "piston", "diameter": "9.3 mm"}, cap(0, 4.65 * MM)),
        (
            {"type": "bowl", "diameter": "14 mm", "inner_diameter": "4 mm", "radius_of_curvature": "15 mm"},
            cap(2 * MM, 7 * MM, 15 * MM),
        ),
        ({"type": "point", "diameter": "2 mm"}, (np.zeros((1, 3)), np.array([np.pi * MM**2]))),
    ],
    ids=["piston", "bowl", "point"],
)
def test_axisymmetric_shapes(scenes, transducer, surface):
    placed = transducer | {"pressure": "60 kPa", "position": ["0.2 mm", 0]}
    output = scenes.run({"domain": HALF_PLANE, "drive": TONE, "transducers": [placed]})
    assert amplitude_error(output, lambda at: 60e3 * rayleigh(*surface, at - [0.2 * MM, 0, 0]), 5 * MM) < 5e-3


def test_a_transducer_may_face_backwards(scenes):
    bowl = {"type": "bowl", "diameter": "14 mm", "radius_of_curvature": "15 mm", "pressure": 1}
    turned = bowl | {"position": ["24 mm", 0], "direction": [-1, 0]}
    forth, back = (
        scenes.run({"domain": HALF_PLANE, "drive": TONE, "transducers": [each]})["p_amp_all"]
        for each in (bowl, turned)
    )
    assert error(back[:, ::-1], forth) < 1e-3


@pytest.mark.long
def test_tilted_shapes_in_3d(scenes):
    normal, across, up = np.array([[0.8, 0, 0.6], [0.6, 0, -0.8], [0, 1, 0]])
    centre = np.array([2.1, 0.3, -2.2]) * MM
    common = {"position": centre, "direction": 5 * normal}
    bowl = common | {"type": "bowl", "diameter": "6 mm", "radius_of_curvature": "8 mm", "pressure": 1}
    plate = common | {"type": "rectangle", "width": "5 mm", "height": "3 mm", "pressure": 2}
    plate |= {"roll": "-90 deg", "phase": "60 deg"}
    box = domain((0, 14), (-5, 5), (-5, 5), spacing=0.6)
    output = scenes.run({"domain": box, "drive": TONE, "transducers": [bowl, plate]})
    points, areas = cap(0, 3 * MM, 8 * MM)
    u, v = (each.reshape(-1, 1) for each in np.meshgrid(midpoints(-2.5, 2.5, 50), midpoints(-1.5, 1.5, 30)))

    def want(at):
        flat = rayleigh(centre + (u * across + v * up) * MM, np.full(len(u), 1e-8), at)
        return rayleigh(centre + points @ [normal, across, up], areas, at) + 2 * np.exp(1j * np.pi / 3) * flat

    assert amplitude_error(output, want, 7 * MM) < 5e-3


def test_an_arc_and_a_line_in_2d(scenes):
    arc = {"type": "arc", "diameter": "8 mm", "radius_of_curvature": "8 mm", "pressure": 1}
    line = {"type": "line", "length": "5 mm", "position": ["2 mm", "-4 mm"], "aim": ["6 mm", "-1 mm"]}
    output = scenes.run({"domain": PLANE, "drive": TONE, "transducers": [arc, line | {"pressure": -1}]})
    angle, along = midpoints(-np.pi / 6, np.pi / 6, 200), midpoints(-2.5, 2.5, 200)
    curved = 8 * np.stack([1 - np.cos(angle), np.sin(angle), 0 * angle], axis=-1)
    points = np.concatenate([curved, np.outer(along, [-0.6, 0.8, 0]) + np.array([2, -4, 0])]) * MM
    sizes = np.repeat([8 * np.pi / 3, -5], 200) * MM / 200
    assert amplitude_error(output, lambda at: rayleigh(points, sizes, at, planar=True), 6 * MM) < 5e-3


RINGS = {"type": "annular_array", "rings": np.array([[0, 6], [6.5, 10], [10.5, 13], [13.5, 16]]) * MM}
ROW = {"type": "linear_array", "element": "line", "count": 12, "pitch": "1.2 mm", "length": "1 mm"}


@pytest.mark.parametrize(
    "where, array, focus",
    [
        (HALF_PLANE, RINGS | {"radius_of_curvature": "20 mm", "amplitudes": [1, 1, 0.8, 0.5]}, [12.3, 0]),
        (PLANE, ROW, [9.2, 2.6]),
    ],
    ids=["annular", "linear"],
)
def test_focal_pressure_is_met_with_every_element_in_phase(scenes, where, array, focus):
    focus = np.array(focus) * MM
    scene = {"domain": where, "drive": TONE, "record": {"sensors": [{"point": focus}]}}
    output = scenes.run(scene | {"transducers": [array | {"focus": focus, "focal_pressure": "1 MPa"}]})
    assert output["p_amp"] == pytest.approx(1e6, rel=3e-3)
    surface = float(scenes.log.split("Surface")[1].split()[0]) * 1e3
    if array is ROW:
        along = (np.arange(12)[:, None] - 5.5) * 1.2 + midpoints(-0.5, 0.5, 20)
        parts = [(np.outer(y, [0, MM, 0]), np.full(20, MM / 20)) for y in along]
    else:
        parts = [cap(*ring / 2, 20 * MM) for ring in array["rings"]]
    gains = [abs(rayleigh(*part, np.append(focus, 0), planar=array is ROW)) for part in parts]
    assert surface * np.sum(np.multiply(gains, array.get("amplitudes", 1))) == pytest.approx(1e6, rel=3e-3)


@pytest.mark.parametrize("drive", [TONE, TONE | {"cycles": 3}], ids=["continuous", "burst"])
def test_focusing_through_the_medium_undoes_an_aberration(scenes, drive):
    """A slab of matched impedance advances half of the aperture by half a period."""
    slab = {"type": "box", "from": ["2 mm", 0], "to": ["8 mm", "30 mm"], "material": "fast"}
    medium = {"materials": {"fast": {"speed": 2000, "density": 750}}, "regions": [slab]}
    focus = ["16 mm", 0]
    record = {"sensors": [{"point": focus}], "results": ["p_max"]}

    def peak(focusing, **more):
        array = ROW | {"focus": focus, "focusing": focusing, "pressure": 1}
        scene = {"domain": PLANE, "drive": drive, "transducers": [array], "record": record}
        return scenes.run(scene | more)["p_max"]

    free = peak("geometric")
    assert peak("medium") == pytest.approx(free, rel=5e-3)
    assert peak("geometric", medium=medium) < 0.6 * free
    assert peak("medium", medium=medium) > 0.85 * free


ENVELOPES = {
    "hann": lambda part: np.sin(np.pi * part) ** 2,
    "gaussian": lambda part: np.exp(-18 * (part - 0.5) ** 2),
    "rectangular": np.ones_like,
}


def burst(time, envelope="hann", phase=0):
    part = time * FREQUENCY / 4
    return ENVELOPES[envelope](part) * (abs(part - 0.5) < 0.5) * np.sin(8 * np.pi * part + phase)


def on_the_axis(scenes, drive, **settings):
    """A piston's direct wave and edge wave: what was recorded, and the times at which each of them left."""
    piston = {"type": "piston", "diameter": "12 mm", "pressure": "2 kPa", "delay": "1.23 us"} | settings
    scene = {
        "domain": domain((0, 10), (0, 8), spacing=0.25, axisymmetric=True),
        "drive": drive,
        "transducers": [piston],
        "record": {"sensors": [{"point": ["7.1 mm", 0]}]},
    }
    output = scenes.run(scene)
    time = np.arange(output["Nt"]) * output["dt"] - 1.23e-6
    return output["p"] / 2e3, time - 7.1 * MM / SPEED, time - np.hypot(7.1, 6) * MM / SPEED


@pytest.mark.parametrize(
    "envelope, phase, limit", [("hann", 1, 3e-3), ("gaussian", 0, 5e-3), ("rectangular", 0, 0.03)]
)
def test_a_burst_has_its_shape_and_time(scenes, envelope, phase, limit):
    got, direct, edge = on_the_axis(scenes, TONE | {"cycles": 4, "envelope": envelope}, phase=phase)
    assert error(got, burst(direct, envelope, phase) - burst(edge, envelope, phase)) < limit


def test_samples_from_a_file_are_resampled(scenes):
    scenes.write("wave.csv", "Pulse\nvolts\n" + "\n".join(map(str, burst(np.arange(33) / 4e6))))
    got, direct, edge = on_the_axis(scenes, {"file": "wave.csv", "sample_rate": "4 MHz"})
    assert error(got, burst(direct) - burst(edge)) < 3e-3


def test_each_element_may_have_its_own_samples(scenes):
    time = np.arange(60) / 5e6
    np.savetxt(scenes.folder / "waves.csv", np.c_[burst(time), -2 * burst(time - 2e-6)], delimiter=",")
    pair = ROW | {"count": 2, "pressure": 1}
    scene = {"domain": PLANE, "time": {"duration": "15 us", "step": "50 ns"}}
    got = scenes.run(scene | {"drive": {"file": "waves.csv", "sample_rate": 5e6}, "transducers": [pair]})
    pair |= {"amplitudes": [1, -2], "delays": [0, "2 us"]}
    want = scenes.run(scene | {"drive": TONE | {"cycles": 4}, "transducers": [pair]})
    assert error(got["p_max_all"], want["p_max_all"]) < 2e-3


def test_focusing_through_the_medium_needs_no_sound_from_the_first_element(scenes):
    np.savetxt(
        scenes.folder / "waves.csv", np.outer(burst(np.arange(41) / 5e6), np.hanning(12)), delimiter=","
    )
    scene = {"domain": PLANE, "drive": TONE | {"file": "waves.csv", "sample_rate": 5e6}}
    array = ROW | {"focus": ["12 mm", "2 mm"], "pressure": 1}
    got, want = (
        scenes.run(scene | {"transducers": [array | {"focusing": each}]})["element_delay"]
        for each in ("medium", "geometric")
    )
    np.testing.assert_allclose(got - got.mean(), want - want.mean(), atol=0.02 / FREQUENCY)


def test_focusing_through_the_medium_takes_the_direct_sound_and_not_its_echo(scenes):
    """The shell mirrors the focus onto the array, and the silence in the file must not delay that."""
    np.savetxt(scenes.folder / "wave.csv", burst(np.arange(100) / 5e6))
    wall = {"type": "layer", "from": "12 mm", "material": "rigid"}
    cup = {"type": "sphere", "centre": ["11 mm", 0], "radius": "7 mm", "material": "water"}
    scene = {"domain": PLANE, "medium": {"regions": [wall, cup]}, "time": {"duration": "1 us"}}
    scene["drive"] = TONE | {"file": "wave.csv", "sample_rate": 5e6}
    array = ROW | {"focus": ["13 mm", 0], "pressure": 1}
    got, want = (
        scenes.run(scene | {"transducers": [array | {"focusing": each}]})["element_delay"]
        for each in ("medium", "geometric")
    )
    np.testing.assert_allclose(got, want, atol=0.15 / FREQUENCY)


def test_an_undelayed_burst_shares_its_signals(scenes):
    """The least delay of one element gives each its own again."""
    array = ROW | {"pressure": 1, "phases": np.linspace(0, 3, 12), "amplitudes": np.linspace(1, 2, 12)}
    scene = {"domain": PLANE, "drive": TONE | {"cycles": 2}, "time": {"duration": "6 us"}}
    shared, own = (
        scenes.run(scene | {"transducers": [array | {"delays": [delay] + 11 * [0]}]}, "--p_final")["p_final"]
        for delay in (0, 1e-13)
    )
    assert error(shared, own) < 1e-5


def test_an_element_hears_the_mean_over_its_surface(scenes):
    source = {"type": "piston", "diameter": "6 mm", "pressure": 1}
    rings = RINGS | {"name": "far side", "position": ["15.1 mm", 0], "pressure": 0}
    record = {"sensors": [{"elements": "Far side"}]}
    output = scenes.run(
        {"domain": HALF_PLANE, "drive": TONE, "transducers": [source, rings], "record": record}
    )
    want = []
    for inner, outer in RINGS["rings"] / 2:
        radius = midpoints(inner, outer, 30)
        at = np.stack([np.full(30, 15.1 * MM), radius, 0 * radius], axis=-1)
        want.append(abs(np.average(rayleigh(*cap(0, 3 * MM), at), weights=radius)))
    np.testing.assert_allclose(output["p_amp"], want, rtol=5e-3)


def test_a_file_of_elements_equals_the_same_transducers(scenes):
    scenes.write("array.csv", "x,y,z,amplitude,phase\n0,0.002,0,1,0\n0.001,0,-0.0015,0.5,2\n")
    shape = {"width": "2 mm", "height": "1 mm", "pressure": 1, "aim": ["7 mm", 0, 0]}
    array = shape | {"type": "array", "file": "array.csv", "element": "rectangle", "position": ["1 mm", 0, 0]}
    singles = [
        shape | {"type": "rectangle", "position": [0.001, 0.002, 0]},
        shape | {"type": "rectangle", "position": [0.002, 0, -0.0015], "pressure": 0.5, "phase": 2},
    ]
    scene = {"domain": domain((0, 8), (-4, 4), (-4, 4), spacing=1, pml=4), "drive": TONE | {"cycles": 4}}
    got, want = (scenes.run(scene | {"transducers": each})["p_max_all"] for each in ([array], singles))
    assert error(got, want) < 1e-5
