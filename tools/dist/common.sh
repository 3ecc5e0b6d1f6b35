# shellcheck shell=sh
# Read by the scripts beside it. What they fetch and build is kept in DIST_CACHE, for any number of builds.
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${DIST_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/insonify/dist}" "${DIST_SOURCES:=$DIST_CACHE/sources}"
DIST_CACHE=$(cd "$DIST_CACHE" && pwd) DIST_SOURCES=$(cd "$DIST_SOURCES" && pwd)
export DIST_CACHE DIST_SOURCES
export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS:-$(getconf _NPROCESSORS_ONLN)}"

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

# Makes FOLDER/licences, for $libraries and for the run-time libraries of $compiler.
copy_licences() {
    cp -R "$libraries/licences" "$1"
    mkdir "$1/licences/gcc-runtime"
    for licence in /usr/share/common-licenses/GPL-3 "$(dirname "$compiler")"/../share/licenses/gcc/*; do
        [ ! -f "$licence" ] || cp "$licence" "$1/licences/gcc-runtime"
    done
}
