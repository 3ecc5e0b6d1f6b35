#!/bin/sh
# libraries.sh COMPILER [CMAKE_OPTION...]
# Prints a prefix that holds the static libraries for this compiler. Builds them if need be.
set -eu
. "$(dirname "$0")/common.sh"
compiler=$1
shift

recipe=$({ cat "$here"/libraries/* && "$compiler" --version && echo "$compiler $*"; } | sha256sum | cut -c1-12)
prefix=$DIST_CACHE/libraries-$recipe
if [ ! -e "$prefix/complete" ]; then
    apts_mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 2>/dev/null |
        sed -n 's|/debian/$|/ARCHIVE|p' | head -n 1)
    cmake -S "$here/libraries" -B "$prefix-build" -DCMAKE_C_COMPILER="$compiler" -DCMAKE_INSTALL_PREFIX="$prefix" \
        -DSOURCES="$DIST_SOURCES" -DMIRROR="${DIST_MIRROR:-$apts_mirror}" "$@" >&2
    cmake --build "$prefix-build" >&2
    touch "$prefix/complete"
    rm -rf "$prefix-build"
fi
echo "$prefix"
