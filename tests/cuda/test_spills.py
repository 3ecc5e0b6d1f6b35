"""The kernels of the usual workloads keep their values in registers on an H100 (sm_90).

A kernel that runs short of registers spills them to a stack in memory, and slows down without any other sign.
"""

import os
import re
import struct
import subprocess
from importlib import metadata

import pytest

from bench import workloads

pytestmark = pytest.mark.nvrtc

STEADY_SCENE = """
version: 1
domain: {x: [0, 100 mm], y: [-40 mm, 40 mm], z: [-40 mm, 40 mm], spacing: 0.5 mm}
medium:
  background: water
  regions: [{type: layer, from: 30 mm, to: 36.5 mm, material: cortical_bone}]
drive: {frequency: 500 kHz}
transducers: [{type: piston, position: [0, 0, 0], diameter: 20 mm, pressure: 60 kPa}]
time: {method: steady}
"""

# The known spills, in bytes of stack for each thread, largest first where several kernels have one name.
# Those of the chained kernels are measured to pay: with fewer registers, more blocks run at once.
KNOWN = {
    "head:256x256x256:20": {"filter": [80], "absorption": [16, 8], "density": [8, 8], "velocity": [8]},
    "bmode:256x128x128:200": {"absorption": [16, 16], "velocity": [8]},
    "photoacoustic:512x512:20": {},
    "steady": {"iteration": [8, 8], "potential": [8], "solution": [8]},
}


def stack_of(cubin):
    """The name of a cubin's kernel, and the size of its stack frame."""
    table, entry_size, count, names_at = struct.unpack_from("<Q10xHHH", cubin, 40)
    sections = [struct.unpack_from("<I20xQQ", cubin, table + i * entry_size) for i in range(count)]
    names = cubin[sections[names_at][1] :]
    contents = {names[name:].split(b"\0")[0].decode(): cubin[at : at + size] for name, at, size in sections}
    [kernel] = [name.removeprefix(".text.") for name in contents if name.startswith(".text.")]
    # The record EIATTR_FRAME_SIZE: format 4, number 0x11, a length of 8, the symbol and the size.
    frames = re.findall(rb"\x04\x11\x08\x00....(....)", contents[".nv.info"], re.DOTALL)
    return kernel, max(int.from_bytes(frame, "little") for frame in frames)


@pytest.mark.parametrize("name", KNOWN)
def test_no_kernel_starts_to_spill(binary, tmp_path, name):
    if name == "steady":
        source = tmp_path / "scene.yaml"
        source.write_text(STEADY_SCENE)
        job = ["run", source]
    else:
        [workload] = workloads.parse(name)
        workload.write(tmp_path)
        source = workload.path(tmp_path)
        job = ["-i", source, *workload.outputs]
    nvrtc = metadata.distribution("nvidia-cuda-nvrtc-cu12").locate_file("nvidia/cuda_nvrtc/lib")
    settings = {"INSONIFY_NVRTC": str(nvrtc), "INSONIFY_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [binary, *job, "--kernels_for", "sm_90"], env=os.environ | settings, capture_output=True
    )
    source.unlink()
    assert done.returncode == 0, done.stderr
    stacks = [stack_of(entry.read_bytes()) for entry in tmp_path.glob("*.ins-kernel")]
    assert len(stacks) >= 3
    spills = sorted(((kernel, size) for kernel, size in stacks if size), key=lambda spill: -spill[1])
    allowed = {kernel: list(sizes) for kernel, sizes in KNOWN[name].items()}
    for kernel, size in spills:
        assert allowed.get(kernel) and size <= allowed[kernel].pop(0), f"the spills are {spills}"
