#!/usr/bin/env bash
# test.sh PYTHON ZIP WORK_FOLDER
# Unpacks the zip, and tests it under Wine beside the Linux build in INSONIFY_BUILD.
set -euo pipefail
python=$1 zip=$(realpath "$2") work=$(realpath -m "$3")
shared=${SHARED:-../shared} jobs=${JOBS:-$(nproc)}

export INSONIFY_WINDOWS=$work/unpacked WINEPREFIX=$work/wine WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' OPENBLAS_NUM_THREADS=1
rm -rf "$INSONIFY_WINDOWS"
mkdir -p "$INSONIFY_WINDOWS" "$WINEPREFIX" "$work/bin"
(cd "$INSONIFY_WINDOWS" && cmake -E tar xf "$zip")

# The server opens every file, and must obey permissions even for root. It stays, so that programs start quickly.
obey_modes=()
[ "$(id -u)" != 0 ] || obey_modes=(setpriv --bounding-set=-dac_override)
"${obey_modes[@]}" wineserver --persistent
trap 'wineserver --kill' EXIT
wineboot --init </dev/null >"$work/wineboot.log" 2>&1
rm -f "$WINEPREFIX/drive_c/windows/system32/nvcuda.dll" # of a test that was killed

# Stands for the Linux program, in tests that take any.
program=$work/bin/insonify
printf '#!/bin/bash\nWINEPREFIX=%q WINEDEBUG=-all LC_ALL=C.UTF-8 exec %q %q "$@"\n' \
    "$WINEPREFIX" "$(command -v wine)" "$INSONIFY_WINDOWS/insonify.exe" >"$program"
chmod +x "$program"

status=0
run() {
    printf '\n== %s\n' "$*"
    OMP_WAIT_POLICY=passive "$python" "$@" || status=1
}

run -m pytest tests/windows # one at a time, as they install DLLs in the one Windows
# Those left out need Linux's locks, limits or signals.
INSONIFY_BUILD=$work/bin run -m pytest --numprocesses "$jobs" -m 'not long' \
    -k 'not on_nfs and not grid_that_fails and not stop_on_the_finer_grid' \
    tests/scene tests/media/test_media.py tests/test_{conformance,checkpoint,plot}.py tests/doctor/test_doctor_{text,binaries}.py
if [ -d "$shared" ]; then
    run "$shared/conformance/check" --jobs "$jobs" -- "$program" --device cpu
    run "$shared/doctor/check" -- "$program" doctor
    run "$shared/robustness/check" -- "$program" --device cpu
else
    echo "The full corpora are skipped: there is no $shared"
fi

printf '\n== The time of the Linux build over that of the Windows build\n'
"$python" -m bench.compare --inputs "$INSONIFY_BUILD/bench" --peer "'$INSONIFY_BUILD/insonify' --device cpu" \
    --ours "'$program' --device cpu" pa128 || status=1
exit $status
