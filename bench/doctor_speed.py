"""Time the doctor on large inputs, which it writes to a temporary folder."""

import argparse
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

COMMAND = (
    "/usr/local/cuda-12.4/bin/nvcc -forward-unknown-to-host-compiler -DNDEBUG -I/src/wave/include -O3 "
    "--generate-code=arch=compute_80,code=[compute_80,sm_80] -x cu -c /src/wave/step.cu -o step.cu.o\n"
)
WARNING = (
    '/src/wave/step.cu(12): warning #177-D: variable "spare" was declared but never referenced\n'
    "      int spare;\n          ^\n\nptxas info    : Used 32 registers, used 1 barriers, 360 bytes cmem[0]\n"
)
ENTRY = struct.pack("<HHIQIIHHIIIQQQ", 2, 0x101, 64, 4096, 0, 0, 7, 1, 80, 0, 0, 0, 0, 0) + bytes(4096)

INPUTS = {  # name: what repeats, and to how many MB
    "build log": ((COMMAND + 3 * WARNING).encode(), 100),
    "run log": (b"[rank0]: step 1200 of 5000, 2.61 ms a step, largest pressure 1.52e+06 Pa\n", 100),
    "log of commands only": (COMMAND.encode(), 100),
    "log of errors only": (b"step.cpp:(.text+0x79): undefined reference to `cudaMalloc'\n", 100),
    "log of near misses": (b"'wave.exe' (Win32): Loaded 'C:/Windows/nvcuda.dll'. Symbols loaded.\n", 100),
    "log in one line": (b"cuda nvcc out of error: expected .dll ", 100),
    "fat binaries": (struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 4 * len(ENTRY)) + 4 * ENTRY, 1024),
}


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/insonify"))
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        for name, (part, megabytes) in INPUTS.items():
            block = part * (2**20 // len(part) + 1)
            with path.open("wb") as file:
                file.writelines([block] * (megabytes * 2**20 // len(block)))
            started, before = time.perf_counter(), processor_seconds()
            run = subprocess.run(
                [program, "doctor", "--gpu", "sm_80", path], capture_output=True, check=False
            )
            seconds, used = time.perf_counter() - started, processor_seconds() - before
            if b"input-unreadable" in run.stdout or run.returncode not in (0, 1):
                raise SystemExit(f"{name}: {run.stdout.decode()}")
            print(f"{name:22} {megabytes:5} MB {seconds:6.2f} s, {used:6.2f} s of a processor", flush=True)


if __name__ == "__main__":
    main()
