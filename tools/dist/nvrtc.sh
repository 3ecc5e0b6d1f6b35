#!/bin/sh
# nvrtc.sh linux|windows FOLDER
# Puts NVRTC from NVIDIA's own package where the program in FOLDER finds it, and its licence into FOLDER/licences.
set -eu
. "$(dirname "$0")/common.sh"
system=$1 folder=$2
# The last release that knows sm_50 to sm_70. It needs driver 525 or newer.
version=12.9.86

if [ "$system" = windows ]; then
    platform=win_amd64 sha256=72972ebdcf504d69462d3bcd67e7b81edd25d0fb85a2c46d3ea3517666636349
    files='bin/nvrtc64_*_0.dll bin/nvrtc-builtins64_*.dll' place=$folder
else
    [ "$(uname -m)" = x86_64 ] || fail "only the x86_64 package of NVRTC is pinned, and this machine is $(uname -m)"
    platform=manylinux2010_x86_64.manylinux_2_12_x86_64
    sha256=210cf05005a447e29214e9ce50851e83fc5f4358df8b453155d5e1918094dcb4
    files='lib/libnvrtc.so.* lib/libnvrtc-builtins.so.*' place=$folder/lib
fi

wheel=$DIST_SOURCES/nvidia_cuda_nvrtc_cu12-$version-py3-none-$platform.whl
[ -e "$wheel" ] || python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
    --platform "${platform%%.*}" --dest "$DIST_SOURCES" "nvidia-cuda-nvrtc-cu12==$version"
echo "$sha256  $wheel" | sha256sum --check --status || fail "$wheel does not have the SHA-256 $sha256"

unpacked=$folder/unpacked
mkdir -p "$unpacked" "$place" "$folder/licences/nvrtc"
(cd "$unpacked" && cmake -E tar xf "$wheel")
for pattern in $files; do
    mv "$unpacked"/nvidia/cuda_nvrtc/$pattern "$place"
done
mv "$unpacked"/*.dist-info/licenses/License.txt "$folder/licences/nvrtc"
rm -r "$unpacked"
