"""Sets ranks beside one process: the time loop against as many threads, and the memory of the largest rank.

python3 -m bench.ranks --ranks 2 head160
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from bench import measure, workloads
from bench.measure import Cost
from bench.workloads import Workload


def compare(workload: Workload, options: argparse.Namespace) -> str:
    """The memory that is reported for mpirun is that of the largest process under it."""
    device = f"--device {options.device}"
    alone = f"{options.build}/insonify {device} -t {options.ranks}"
    shared = f"{options.mpirun} -n {options.ranks} {options.build}/insonify-mpi {device} -t 1"
    flags = [*workload.outputs, *(["--benchmark", str(options.steps)] if options.steps else [])]
    runs: dict[str, list[Cost]] = {alone: [], shared: []}
    with tempfile.TemporaryDirectory(dir=options.inputs) as scratch:
        outputs = {alone: Path(scratch, "alone.h5"), shared: Path(scratch, "shared.h5")}
        for _ in range(options.repeats):
            for solver, costs in runs.items():
                costs.append(measure.run(solver, workload.path(options.inputs), outputs[solver], flags))
        error = measure.disagreement(outputs[alone], outputs[shared])
    one, many = (Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in runs.values())
    loop = f"loop {one.loop_s:6.2f} /{many.loop_s:6.2f} s = {one.loop_s / many.loop_s:4.0%}"
    host = f"host {many.host_mb:5.0f} /{one.host_mb:5.0f} MB = {many.host_mb / one.host_mb:4.0%}"
    return f"{workload.name:24}  {loop}  {host}  error {error:.1e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--ranks",
        type=int,
        default=2,
        help="of one thread each; the process gets as many threads (%(default)s)",
    )
    add("--device", default="cpu", help="for both (%(default)s)")
    add("--steps", type=int, help="in place of the workload's own")
    add("--mpirun", default="mpirun", help="the launcher, with its options (%(default)s)")
    add("--build", default="build", help="the folder of the programs (%(default)s)")
    add("--repeats", type=int, default=3, help="runs of each, whose median counts (%(default)s)")
    workloads.add_arguments(parser)
    options = parser.parse_args()
    for workload in workloads.prepare(options):
        print(compare(workload, options), flush=True)


if __name__ == "__main__":
    main()
