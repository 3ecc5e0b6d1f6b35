#!/usr/bin/env bash
# Cross-compiles the solver for aarch64, and tests its transforms and its physics with NEON under qemu-user.
# Usage: tools/test_aarch64.sh [BUILD_FOLDER]
set -euo pipefail
cd "$(dirname "$0")/.."
build=${1:-build-aarch64}

cmake -S . -B "$build" -DINSONIFY_SOLVER_ONLY=ON -DINSONIFY_TESTS=ON -DINSONIFY_WERROR=ON \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
    -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;/usr/aarch64-linux-gnu"
cmake --build "$build" --parallel "$(nproc)"
cd "$build"
ctest --parallel "$(nproc)" --output-on-failure --no-tests=error --exclude-regex test_line # which has no SIMD
