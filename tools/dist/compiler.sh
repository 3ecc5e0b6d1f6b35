#!/bin/sh
# Prints the path of a C compiler whose programs run on glibc 2.28. Installs it from conda-forge if need be.
set -eu
. "$(dirname "$0")/common.sh"
gcc_version=13.4.0 glibc_version=2.28

machine=$(uname -m)
[ "$machine" = x86_64 ] && platform=linux-64 || platform=linux-$machine
folder=$DIST_CACHE/gcc-$gcc_version-glibc-$glibc_version
if [ ! -e "$folder/complete" ]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "micromamba, mamba or conda is needed to install a compiler for glibc $glibc_version." \
            "Install one, or name your own compiler in DIST_CC"
    rm -rf "$folder"
    "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
        "gcc_impl_$platform=$gcc_version" "sysroot_$platform=$glibc_version" >&2
    # Its specs would write this folder into every program as a run-time path.
    sed -i 's/%{!static:-rpath [^}]*}//' "$folder"/lib/gcc/*/*/specs
    touch "$folder/complete"
fi
echo "$folder/bin/$machine-conda-linux-gnu-gcc"
