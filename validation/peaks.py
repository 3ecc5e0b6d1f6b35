"""Compares the safety figures of the default grid with a fine grid's, in random scenes. See docs/safety.md.

    python -m validation.peaks --scenes 20 --solver "build/insonify --device gpu"

Exits with 1 if a figure misses its bound.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray

from tools import kwave_file

MM = 1e-3
Scene = dict[str, Any]
Real = NDArray[np.float64]
MEDIA = "water", "soft", "skull", "scan", "contact", "air", "rigid", "plate", "rod"
DRIVES = "tone", "short", "long", "rectangular"
METALS = (5900, 7850), (6100, 4500), (6320, 2700), (3240, 19300)  # steel, titanium, aluminium and gold


def bounds(medium: str) -> Real:
    """Of the errors below. An intensity goes as the square of the pressure."""
    return np.array([1, 2, 1]) * (0.02 if medium == "water" else 0.05)


class Draw:
    """A 500 kHz beam. Its focus and its target lie close to the first strong interface, at x = `front`."""

    def __init__(self, medium: str, drive: str, seed: int, dimensions: int = 2) -> None:
        self.medium, self.drive, self.dimensions = medium, drive, dimensions
        self.random = np.random.default_rng([seed, MEDIA.index(medium), DRIVES.index(drive)])
        self.front = self.random.uniform(9.5, 11) * MM
        self.axis = np.eye(dimensions)[0]
        tilt, turn = self.random.choice([0, self.random.uniform(0, 0.55)]), self.random.uniform(0, 1)
        aside = [np.cos(turn), np.sin(turn)] if dimensions == 3 else [1]
        self.normal = np.array([np.cos(tilt), *np.multiply(aside, np.sin(tilt))])

    def ball(self, material: str, radius: float, depth: float = 0) -> Scene:
        centre = self.front * self.axis + radius * self.normal
        return {"type": "sphere", "centre": centre, "radius": radius - depth, "material": material}

    def stack(self, **depths: float) -> list[Scene]:
        """Each material begins so many millimetres behind the front. They are flat or round."""
        if self.random.random() < 0.35:
            radius = self.random.uniform(12, 60) * MM
            return [self.ball(name, radius, depth * MM) for name, depth in depths.items()]
        start = self.front * self.normal[0]
        return [
            {"type": "layer", "normal": self.normal, "from": start + depth * MM, "material": name}
            for name, depth in depths.items()
        ]

    def scan(self, folder: Path) -> list[Scene]:
        """A round head in labels, with the steps of its voxels."""
        voxel, radius = self.random.uniform(0.3, 1) * MM, self.random.uniform(15, 70) * MM
        shape = (round(36 * MM / voxel),) * self.dimensions
        corner = np.array([-6, -18, -18 * (self.dimensions - 2)]) * MM
        points = np.moveaxis(np.indices(shape), 0, -1) * voxel + corner[: self.dimensions]
        depth = radius - np.linalg.norm(points - self.ball("", radius)["centre"], axis=-1)
        labels = np.digitize(depth / MM, [-self.random.uniform(2, 3), 0, self.random.uniform(2, 5)])
        affine = np.block([[voxel / MM * np.eye(3), corner[:, None] / MM], [0, 0, 0, 1]])
        nibabel.Nifti1Image(np.atleast_3d(labels).astype(np.uint8), affine).to_filename(folder / "head.nii")
        mapping = dict(enumerate(["water", "skin", "cortical_bone", "brain"]))
        return [{"type": "labels", "file": "head.nii", "mapping": mapping}]

    def regions(self, folder: Path) -> list[Scene]:
        uniform, medium = self.random.uniform, self.medium
        if medium == "soft":
            return self.stack(skin=-2, fat=0, muscle=uniform(1, 4))
        if medium == "skull":
            return self.stack(skin=-uniform(2, 4), cortical_bone=0, brain=uniform(1.5, 5))
        if medium == "scan":
            return self.scan(folder)
        if medium == "contact":  # the transducer lies on the skin
            self.front -= uniform(3, 5) * MM
            skin = {"type": "layer", "from": 1.001 * MM, "material": "skin"}
            return [skin, *self.stack(cortical_bone=0, brain=uniform(1.5, 5))]
        if medium == "plate":
            return self.stack(metal=0, behind=0.02 * 200 ** uniform())
        if medium == "water":
            return []
        if medium == "rod" and uniform() < 0.4:
            near = np.array([self.front, *-uniform(0.2, 3, self.dimensions - 1) * MM])
            far = near + uniform(1, 5, self.dimensions) * MM
            return [{"type": "box", "from": near, "to": far, "material": "metal"}]
        if medium == "rod" or uniform() < 0.4:
            return [self.ball("metal" if medium == "rod" else medium, uniform(1.5, 4) * MM)]
        return self.stack(**{medium: 0})

    def scene(self, folder: Path) -> Scene:
        uniform, flat = self.random.uniform, self.dimensions == 2
        regions = self.regions(folder)
        speed, density = METALS[self.random.integers(len(METALS))]
        metal = {"speed": speed, "density": density, "loss": "1 dB/cm"}
        size = uniform(6, 11) * MM
        transducer = {"type": "line", "length": size} if flat else {"type": "piston", "diameter": size}
        if self.medium != "contact" and uniform() < 0.7:
            transducer = {"type": "arc" if flat else "bowl", "diameter": 10 * MM}
            transducer["radius_of_curvature"] = uniform(8, 12) * MM
        drives: dict[str, Scene] = {
            "tone": {},
            "short": {"cycles": self.random.integers(1, 4)},
            "long": {"cycles": self.random.integers(4, 13)},
            "rectangular": {"cycles": self.random.integers(2, 9), "envelope": "rectangular"},
        }
        ranges = np.array([[0, 18], [-7, 7], [-7, 7]]) - uniform(0, 0.5, (3, 1)) * [1, 0]
        clearance = 0.6 if (self.medium, self.drive) == ("air", "rectangular") else 0  # or it is refused
        gap = (clearance + uniform(0.02, 0.4)) * MM
        return {
            "version": 1,
            "domain": dict(zip("xyz"[: self.dimensions], ranges * MM, strict=False)),
            "medium": {"materials": {"metal": metal, "behind": {"like": "water"}}, "regions": regions},
            "drive": {"frequency": 5e5, **drives[self.drive]},
            "transducers": [transducer | {"position": MM * self.axis, "pressure": 1e5}],
            "target": {"position": (self.front - gap) * self.axis, "in_water": True},
        }


def figures(command: Sequence[str | Path], folder: Path, scene: Scene, points: float = 0) -> dict[str, Real]:
    """The peak pressure, MI and I_SPPA of each material that carries sound, and the target's pressure."""
    domain = scene["domain"] | ({"points_per_wavelength": points} if points else {})
    text = json.dumps(scene | {"domain": domain}, default=lambda value: np.asarray(value).tolist())
    (folder / "scene.yaml").write_text(text)
    output = folder / "out.h5"
    words = [command[0], "run", folder / "scene.yaml", "-o", output, *command[1:]]
    log = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    data, names = kwave_file.read(output), kwave_file.attributes(output)["materials"].split("\n")
    rows = np.array([data[f"material_{name}"].ravel() for name in ("p_peak", "MI", "I_SPPA")], float).T
    found = {name: row for name, row in zip(names, rows, strict=True) if name not in ("air", "rigid")}
    return found | {"target": 1e3 * np.array(re.findall(r"Target +(\S+) kPa", log), float)}


def errors(command: Sequence[str | Path], folder: Path, draw: Draw) -> Real:
    """The largest relative ones: of any material's pressure or MI, of its I_SPPA, and at the target."""
    scene = draw.scene(folder)
    finest = 24 if draw.medium not in ("plate", "rod") else 48 if draw.drive == "tone" else 60
    got, fine = (figures(command, folder, scene, points) for points in (0, finest))
    off = {name: abs(got[name] / fine[name] - 1) for name in fine}
    at_target, rows = off.pop("target")[0], np.array(list(off.values()))
    return np.array([rows[:, :2].max(), rows[:, 2].max(), at_target])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--media", nargs="+", choices=MEDIA, default=MEDIA)
    parser.add_argument("--scenes", type=int, default=10, help="for each medium and kind of drive")
    parser.add_argument("--dimensions", type=int, choices=(2, 3), default=2)
    parser.add_argument("--solver", default="build/insonify", help="the program and its flags")
    arguments, passed = parser.parse_args(), True
    print("Pressure, I_SPPA and target, in per cent, for the drives:", ", ".join(DRIVES))
    for medium in arguments.media:
        cells = []
        for drive in DRIVES:
            draws = [Draw(medium, drive, seed, arguments.dimensions) for seed in range(arguments.scenes)]
            with tempfile.TemporaryDirectory() as folder:
                worst = np.max([errors(shlex.split(arguments.solver), Path(folder), d) for d in draws], 0)
            passed &= bool(np.all(worst <= bounds(medium)))
            cells.append(", ".join(f"{100 * each:.1f}" for each in worst))
        print("|", " | ".join([medium, *cells]), "|", flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
