"""Runs k-Wave and insonify in turn, and prints how much faster insonify is and whether the two agree.

python3 -m bench.compare --peer PATH/kspaceFirstOrder-CUDA --ours 'build/insonify --device gpu' gpu
"""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from bench import measure, workloads
from bench.measure import Cost
from bench.workloads import Workload

TOLERANCE = 2e-4
Row = dict[str, Any]


def cold_start_s(solver: str, source: Path, workload: Workload) -> float:
    """What an empty kernel cache adds to a run. NVRTC's own cache is emptied too."""
    with tempfile.TemporaryDirectory() as cache:
        folder = shlex.quote(cache)
        command = f"env INSONIFY_CACHE_DIR={folder} CUDA_CACHE_PATH={folder}/nvidia {solver}"
        flags = [*workload.outputs, "--benchmark", "2"]
        cold, warm = (measure.run(command, source, Path(cache, "out.h5"), flags) for _ in range(2))
    return cold.process_s - warm.process_s


def time_in_turn(
    outputs: dict[str, Path], workload: Workload, options: argparse.Namespace
) -> dict[str, Cost]:
    """The median costs of each solver that can run the workload."""
    source = workload.path(options.inputs)
    runs: dict[str, list[Cost]] = {solver: [] for solver in outputs}
    for _ in range(options.repeats):
        for solver in list(runs):
            try:
                cost = measure.run(solver, source, outputs[solver], workload.outputs, options.device_memory)
                runs[solver].append(cost)
            except subprocess.CalledProcessError as failure:
                print(f"{workload.name}: {failure}", flush=True)
                del runs[solver]
    return {solver: Cost(*map(statistics.median, zip(*costs, strict=True))) for solver, costs in runs.items()}


def compare(workload: Workload, options: argparse.Namespace) -> list[Row]:
    """A row for each of our commands that ran, beside the peers' best figures."""
    source, rows = workload.path(options.inputs), []
    with tempfile.TemporaryDirectory(dir=options.inputs) as scratch:
        outputs = {solver: Path(scratch, f"{i}.h5") for i, solver in enumerate(options.peer + options.ours)}
        for solver in options.ours if options.warm_up else []:
            measure.run(solver, source, outputs[solver], [*workload.outputs, "--benchmark", "2"])
        costs = time_in_turn(outputs, workload, options)
        peers = sorted(costs.keys() & options.peer, key=lambda peer: costs[peer].loop_s)
        for solver in (solver for solver in options.ours if solver in costs):
            row: Row = {"workload": workload.name, "command": solver, "ours": costs[solver]._asdict()}
            row["ns_per_point_step"] = 1e9 * costs[solver].loop_s / workload.point_steps
            if peers:
                best = Cost(*map(min, zip(*(costs[peer] for peer in peers), strict=True)))
                row["peer"], row["fastest_peer"] = best._asdict(), peers[0]
                row["error"] = measure.disagreement(outputs[peers[0]], outputs[solver])
            if options.cold:
                row["cold_start_s"] = cold_start_s(solver, source, workload)
            rows.append(row)
    return rows


def speed_up(row: Row, key: str) -> float:
    return row["peer"][key] / row["ours"][key]


def describe(row: Row) -> str:
    parts = [f"{row['workload']:32}"]
    for key, ours in row["ours"].items():
        label, unit = key.split("_")
        if ours and "peer" not in row:
            parts.append(f"{label} {ours:7.2f} s" if unit == "s" else f"{label} {ours:5.0f} MB")
        elif ours and unit == "s":
            parts.append(f"{label} {row['peer'][key]:6.2f} /{ours:6.2f} s = {speed_up(row, key):5.2f}x")
        elif ours:
            parts.append(f"{label} {row['peer'][key]:5.0f} /{ours:5.0f} MB")
    parts.append(f"{row['ns_per_point_step']:#.3g} ns/point/step")
    if "error" in row:
        parts.append(f"error {row['error']:.1e}")
    if "cold_start_s" in row:
        parts.append(f"cold {row['cold_start_s']:+.2f} s")
    return "  ".join(parts)


def summarise(rows: list[Row]) -> str:
    def spread(key: str) -> str:
        ratios = [speed_up(row, key) for row in rows]
        return f"geometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x"

    verdict = "agree" if all(row["error"] <= TOLERANCE for row in rows) else "DIFFER"
    return f"loop: {spread('loop_s')}; process: {spread('process_s')}; results {verdict}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--peer", action="append", default=[], help="k-Wave's command; of several, the best figures count")
    add("--ours", action="append", required=True, help="insonify's command; each gets its own rows")
    add("--repeats", type=int, default=3, help="runs of each command, whose median counts (%(default)s)")
    add("--warm-up", action="store_true", help="fill the kernel cache first, with a run of two steps")
    add("--cold", action="store_true", help="also measure what an empty kernel cache adds")
    add("--device-memory", action="store_true", help="watch the first GPU's memory with nvidia-smi")
    add("--json", type=Path, help="also write the figures here, after each workload")
    workloads.add_arguments(parser)
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    chosen = workloads.prepare(options)
    rows: list[Row] = []
    for workload in chosen:
        for row in compare(workload, options):
            print(describe(row), row["command"] if len(options.ours) > 1 else "", flush=True)
            rows.append(row)
        if options.json:
            options.json.write_text(json.dumps(rows, indent=1))
    for solver in options.ours:
        if compared := [row for row in rows if row["command"] == solver and "peer" in row]:
            print(f"{solver}: {summarise(compared)}")
    sound = [row for row in rows if not options.peer or row.get("error", float("inf")) <= TOLERANCE]
    return 0 if len(sound) == len(chosen) * len(options.ours) else 1


if __name__ == "__main__":
    raise SystemExit(main())
