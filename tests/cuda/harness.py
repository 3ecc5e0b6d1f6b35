"""Runs the probe of the CUDA layer, in an environment that holds only what a test gives it."""

import os
import shutil
import subprocess

from tests.solver import BUILD

PROBE = BUILD / "tests/cuda/cuda_probe"
EMULATOR = BUILD / "emulator"
DRIVER = {"INSONIFY_CUDA_DRIVER": EMULATOR / "libcuda.so.1"}


def kernel(body=""):
    """A kernel's source. Its body sees `data` and the thread's number `i`."""
    return f"""#define INS_KERNEL probe
        struct Arguments {{ float *data; }};
        extern __shared__ float2 ins_shared[];
        extern "C" __global__ void __launch_bounds__(128) INS_KERNEL(const Arguments arguments)
        {{
            float *data = arguments.data;
            const int i = threadIdx.x;
            {body}
        }}"""


def start(*arguments, program=PROBE, **settings):
    # The host compiler needs a PATH. This one leads to no toolkit.
    env = {"PATH": os.defpath} | {name: str(value) for name, value in settings.items()}
    command = [str(word) for word in (program, *arguments)]
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def output_of(process):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return output


def succeed(*arguments, **settings):
    return output_of(start(*arguments, **settings))


def fail(*arguments, **settings):
    """The message of a run that must fail."""
    process = start(*arguments, **settings)
    output, errors = process.communicate(timeout=120)
    assert process.returncode != 0, output
    return errors


def install_nvrtc(folder, version="12.9"):
    """Puts a fake NVRTC of this version into a folder, and gives its path."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "version").write_text(version)
    shutil.copy(EMULATOR / "libnvrtc-builtins.so.12.9", folder / f"libnvrtc-builtins.so.{version}")
    return shutil.copy(EMULATOR / "libnvrtc.so.12", folder / f"libnvrtc.so.{version.split('.')[0]}")
