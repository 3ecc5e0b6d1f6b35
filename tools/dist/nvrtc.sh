#!/bin/sh
# nvrtc.sh FOLDER
# Puts NVRTC from NVIDIA's own package into FOLDER/lib, and its licence into FOLDER/licences.
set -eu
. "$(dirname "$0")/common.sh"
# The last release that knows sm_50 to sm_70. It needs driver 525 or newer.
version=12.9.86
sha256=210cf05005a447e29214e9ce50851e83fc5f4358df8b453155d5e1918094dcb4

[ "$(uname -m)" = x86_64 ] || fail "only the x86_64 package of NVRTC is pinned, and this machine is $(uname -m)"
wheel=$DIST_SOURCES/nvidia_cuda_nvrtc_cu12-$version-py3-none-manylinux2010_x86_64.manylinux_2_12_x86_64.whl
[ -e "$wheel" ] || python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
    --dest "$DIST_SOURCES" "nvidia-cuda-nvrtc-cu12==$version"
echo "$sha256  $wheel" | sha256sum --check --status || fail "$wheel does not have the SHA-256 $sha256"

unpacked=$1/unpacked
mkdir -p "$unpacked" "$1/lib" "$1/licences/nvrtc"
(cd "$unpacked" && cmake -E tar xf "$wheel")
mv "$unpacked"/nvidia/cuda_nvrtc/lib/libnvrtc.so.* "$unpacked"/nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.* "$1/lib"
mv "$unpacked"/*.dist-info/licenses/License.txt "$1/licences/nvrtc"
rm -r "$unpacked"
