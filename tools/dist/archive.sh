#!/bin/sh
# archive.sh BUILD_FOLDER OUTPUT_FOLDER
# Builds the relocatable archive, and checks it. The settings are described in docs/install.md.
set -eu
. "$(dirname "$0")/common.sh"
build=$1 output=$2
project=$(cd "$here/../.." && pwd)

compiler=${DIST_CC:-$("$here/compiler.sh")}
libraries=$("$here/libraries.sh" "$compiler")
build=$build/$(basename "$libraries") # CMake keeps what it has found
PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig cmake -S "$project" -B "$build" \
    -DCMAKE_C_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$libraries" -DHDF5_ROOT="$libraries" \
    -DHDF5_USE_STATIC_LIBRARIES=ON -DCMAKE_SKIP_RPATH=ON -DCMAKE_C_FLAGS="-ffile-prefix-map=$project=." \
    -DCMAKE_EXE_LINKER_FLAGS="-static-libgcc -Wl,--as-needed,--gc-sections,--strip-debug" \
    -DOpenMP_gomp_LIBRARY="$("$compiler" -print-file-name=libgomp.a)"
cmake --build "$build" --target insonify

version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
name=insonify-$version-linux-$(uname -m)
case ${NVRTC:-0} in
0) ;;
1) name=$name-nvrtc ;;
*) fail "NVRTC is '$NVRTC'; expected 0 or 1" ;;
esac
folder=$build/$name
rm -rf "$folder"
mkdir -p "$folder" "$output"

# Hard links, because k-Wave's clients resolve symbolic ones and the name picks the device.
cp "$build/insonify" "$folder"
ln "$folder/insonify" "$folder/kspaceFirstOrder-OMP"
ln "$folder/insonify" "$folder/kspaceFirstOrder-CUDA"
cp -R "$project/docs" "$project/LICENSE" "$folder"
[ ! -e "$project/README.md" ] || cp "$project/README.md" "$folder"
copy_licences "$folder"
[ "${NVRTC:-0}" = 0 ] || "$here/nvrtc.sh" "$folder"

"$here/check.sh" "$folder/insonify"
tar --create --gzip --file "$output/$name.tar.gz" --directory "$build" --sort=name --owner=0 --group=0 \
    --numeric-owner "$name"
rm -r "$folder"
echo "Wrote $output/$name.tar.gz"
