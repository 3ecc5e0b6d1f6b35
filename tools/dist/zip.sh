#!/bin/sh
# zip.sh BUILD_FOLDER CONTENTS_FOLDER OUTPUT_FOLDER
# Cross-builds the zip for Windows, and checks it. The settings are described in docs/install.md.
set -eu
. "$(dirname "$0")/common.sh"
build=$1 folder=$2 output=$3
suffix=$(nvrtc_suffix)
own_dlls='kernel32|msvcrt|advapi32|shlwapi|version|api-ms-win-core-[a-z0-9-]+'

toolchain=-DCMAKE_TOOLCHAIN_FILE=$project/tools/windows/toolchain.cmake
compiler=x86_64-w64-mingw32-gcc-posix
libraries=$("$here/libraries.sh" "$compiler" "$toolchain")
build=$build/$(basename "$libraries") # CMake keeps what it has found
build_program "$build" "$toolchain" -DCMAKE_FIND_ROOT_PATH="$libraries" \
    -DCMAKE_C_FLAGS="-ffile-prefix-map=$project=. -DPCRE2_STATIC -DXML_STATIC" \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--gc-sections,--strip-all,--no-insert-timestamp -DCMAKE_C_STANDARD_LIBRARIES=-lshlwapi

others=$(x86_64-w64-mingw32-objdump -p "$build/insonify.exe" | sed -n 's/.*DLL Name: //p' |
    grep -Evix "($own_dlls)\.dll" | xargs)
[ -z "$others" ] || fail "insonify.exe imports $others; expected only those of Windows' own DLLs that do no networking"

rm -rf "$folder"
mkdir -p "$folder" "$output"
cp "$build/insonify.exe" "$build/kspaceFirstOrder-OMP.exe" "$build/kspaceFirstOrder-CUDA.exe" "$folder"
copy_documents "$folder"
cp /usr/share/doc/gcc-mingw-w64-base/copyright "$folder/licences/gcc-runtime"
install -D -m 644 /usr/share/doc/mingw-w64-common/copyright "$folder/licences/mingw-w64/copyright"
[ -z "$suffix" ] || "$here/nvrtc.sh" windows "$folder"

# With no folder at its top, as Windows makes one when it unpacks a zip.
zip=$(cd "$output" && pwd)/insonify-$version-windows-x86_64$suffix.zip
(cd "$folder" && cmake -E tar cf "$zip" --format=zip -- *)
echo "Wrote $output/$(basename "$zip"), whose contents are in $folder"
