"""Compare the doctor's inventory of each binary with cuobjdump's listing.

python -m bench.doctor_inventory --cuobjdump PATH /usr/local/cuda/lib64/*
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path


def ours(program: Path, path: Path) -> Counter[tuple[str, str]]:
    command = [str(program), "doctor", "--json", "--toolkit", "12.0", str(path)]
    result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    images: Counter[tuple[str, str]] = Counter()
    for inventory in result["inventory"]:
        for group in inventory["images"]:
            if group["kind"] != "lto":  # cuobjdump does not list these
                images[group["kind"], group["target"].split("_")[1].rstrip("f")] += group["count"]
    return images


def theirs(cuobjdump: Path, path: Path) -> Counter[tuple[str, str]]:
    """Its names show the suffix a, but not f."""
    command = [str(cuobjdump), "--all-fatbin", "--list-elf", "--list-ptx", str(path)]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return Counter((kind, sm) for sm, kind in re.findall(r"\.sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.M))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/insonify"))
    parser.add_argument("--cuobjdump", type=Path, default=Path("cuobjdump"))
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    files = sorted({path.resolve() for path in options.files if path.is_file()})
    differing = total = 0
    for path in files:
        started = time.perf_counter()
        found = ours(options.program, path)
        seconds = time.perf_counter() - started
        expected = theirs(options.cuobjdump, path)
        verdict = "same" if found == expected else f"extra {found - expected}, lacking {expected - found}"
        megabytes = path.stat().st_size >> 20
        print(f"{path.name:44} {megabytes:5} MB {found.total():6} images {seconds:6.2f} s  {verdict}")
        differing += found != expected
        total += found.total()
    print(f"{len(files)} files, {total} images, {differing} files differ")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
