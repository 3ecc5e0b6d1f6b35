#!/bin/sh
# build_solver.sh BUILD_FOLDER
# Cross-compiles the solver for Windows without files and without optimising, and links a program against it.
set -eu
cd "$(dirname "$0")/../.."
build=$1

# xxHash is a portable header, but the system's others must stay out of sight.
mkdir -p "$build/include"
cp -p "$(pkg-config --variable=includedir libxxhash)/xxhash.h" "$build/include"
cmake -S . -B "$build" -DCMAKE_TOOLCHAIN_FILE="$PWD/tools/windows/toolchain.cmake" -DCMAKE_BUILD_TYPE=None \
    -DINSONIFY_SOLVER_ONLY=ON -DINSONIFY_TESTS=ON -DINSONIFY_WERROR=ON \
    -DXXHASH_INCLUDE_DIR="$(realpath "$build/include")"
cmake --build "$build" --parallel "$(nproc)" --target test_sim
