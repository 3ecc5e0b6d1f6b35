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
