"""Writes benchmark workloads as k-Wave input files: python3 -m bench.workloads [--inputs DIR] WORKLOAD..."""

import argparse
import math
import re
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.kinds import KINDS
from tools import kwave_file

GPU = {
    "pa256": "photoacoustic:256x256x256:1000",
    "head256": "head:256x256x256:1000",
    "head360": "head:360x288x320:600",
    "head-prime": "head:214x202x278:400",
    "hifu512": "hifu:512x512x512:300",
    "bmode": "bmode:256x128x128:2000",
    "pa2d": "photoacoustic:512x512:5000",
}
CPU = {
    "pa128": "photoacoustic:128x128x128:100",
    "head160": "head:160x144x120:60",
    "head-prime-small": "head:106x94x118:40",
    "pa2d-small": "photoacoustic:512x512:500",
}
NAMED = GPU | CPU
OTHER_KINDS = ("water", "reversal", "full-rank", "velocity", "small-mask", "voxels")
SETS = {
    "gpu": [*GPU],
    "cpu": [*CPU],
    "gpu-shapes": [
        "photoacoustic:100x100x100:2000",  # the smallest that counts
        "photoacoustic:225x189x175:400",  # odd
        "photoacoustic:211x199x193:300",  # prime
        "photoacoustic:286x238x190:300",  # factors 11, 13, 17 and 19
        "photoacoustic:1024x1024x8:400",  # flat
        "photoacoustic:16x768x768:400",
        "photoacoustic:2048x64x64:400",  # long
        "photoacoustic:64x2048x64:400",
        "head:64x64x2039:200",
        "photoacoustic:1024x1024:3000",
        "head:2048x2048:600",
        "head:1999x1021:600",
    ],
    "gpu-sources": [*(f"{kind}:192x192x192:400" for kind in OTHER_KINDS), "movie:128x128x128:200"],
    "cpu-shapes": [
        "photoacoustic:48x48x48:600",
        "photoacoustic:64x64x32:600",
        "photoacoustic:105x99x75:80",
        "photoacoustic:97x89x83:40",
        "head:32x24x1021:40",
        "photoacoustic:512x512x4:60",
        "photoacoustic:2048x24x24:50",
        "photoacoustic:8x360x360:50",
        "photoacoustic:2x256x256:200",
        "photoacoustic:4x256x256:150",
        "photoacoustic:4x2048x16:300",
        "photoacoustic:8x2048x8:300",
        "photoacoustic:1024x10x10:600",
        "photoacoustic:320x320:1200",
        "photoacoustic:400x400:800",
        "photoacoustic:1000x1000:100",
        "photoacoustic:2048x2048:20",
        "head:1021x509:60",
        "water:512x512:500",
        "head:512x512:300",
        "axisymmetric:768x384:200",
        "axisymmetric:509x251:200",
        "photoacoustic:64x2048:1000",
        "photoacoustic:2048x64:1000",
        "photoacoustic:1024x100:1000",
        "photoacoustic:2048x50:1000",
    ],
    "cpu-sources": [*(f"{kind}:96x96x96:60" for kind in OTHER_KINDS), "movie:96x96x96:60"],
    "cpu-sizes": [
        f"photoacoustic:{n}x{n}x{n}:{max(10, 2 * 10**8 // n**3)}"
        for n in (32, 48, 64, 96, 128, 192, 256, 384)
    ],
}


@dataclass(frozen=True)
class Workload:
    name: str
    kind: str
    shape: tuple[int, int, int]
    steps: int

    @property
    def outputs(self) -> tuple[str, ...]:
        return KINDS[self.kind].outputs

    @property
    def point_steps(self) -> int:
        return math.prod(self.shape) * self.steps

    def path(self, folder: Path) -> Path:
        return folder / f"{self.kind}-{'x'.join(map(str, self.shape))}-{self.steps}.h5"

    def write(self, folder: Path) -> None:
        partial = self.path(folder).with_suffix(".partial")
        kwave_file.write(partial, KINDS[self.kind].build(self.shape, self.steps), file_description=self.name)
        partial.replace(self.path(folder))


def parse(name: str) -> list[Workload]:
    if name in SETS:
        return [workload for member in SETS[name] for workload in parse(member)]
    match = re.fullmatch(r"([a-z-]+):(\d+)x(\d+)(?:x(\d+))?:(\d+)", NAMED.get(name, name))
    if not match or match[1] not in KINDS:
        raise argparse.ArgumentTypeError(f"{name} is no set, name or KIND:SHAPE:STEPS; see --help")
    nx, ny, nz, steps = map(int, match.groups("1")[1:])
    return [Workload(name, match[1], (nx, ny, nz), steps)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "workloads",
        nargs="+",
        type=parse,
        metavar="WORKLOAD",
        help=f"a set ({', '.join(SETS)}), a name ({', '.join(NAMED)}), or KIND:NXxNY[xNZ]:STEPS with one of "
        f"the kinds {', '.join(KINDS)}",
    )
    parser.add_argument(
        "--inputs", type=Path, default=Path("build/bench"), help="keeps the inputs for reuse (%(default)s)"
    )


def prepare(options: argparse.Namespace) -> list[Workload]:
    """The chosen workloads, after writing the missing inputs side by side, the largest first."""
    chosen = [workload for group in options.workloads for workload in group]
    missing = {w.path(options.inputs): w for w in chosen if not w.path(options.inputs).exists()}
    options.inputs.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        ordered = sorted(missing.values(), key=lambda workload: -math.prod(workload.shape))
        for job in [pool.submit(workload.write, options.inputs) for workload in ordered]:
            job.result()
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    options = parser.parse_args()
    for workload in prepare(options):
        print(workload.path(options.inputs), *workload.outputs)


if __name__ == "__main__":
    main()
