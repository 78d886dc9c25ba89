#!/bin/sh
# Builds with clang, and runs the C tests under ASan and UBSan, and the threaded ones under TSan.
set -eu
cd "$(dirname "$0")/.."
jobs=$(getconf _NPROCESSORS_ONLN)
cmake --preset asan >/dev/null
cmake --build build/asan
EXACTNESS_CASES=400 ctest --test-dir build/asan --parallel "$jobs" --output-on-failure
cmake --build build/asan --target fuzz_reader fuzz_arguments
fuzz="-seed=1 -timeout=60 -artifact_prefix=build/asan/"
rm -rf build/asan/corpus && mkdir build/asan/corpus
# shellcheck disable=SC2086
build/asan/fuzz_reader $fuzz -runs=20000 -max_len=1024 -close_fd_mask=2 build/asan/corpus tests/fuzz/seeds
# shellcheck disable=SC2086
build/asan/fuzz_arguments $fuzz -runs=4000 -max_len=128 -len_control=0
cmake --preset tsan >/dev/null
cmake --build build/tsan --target test_running
# TSan needs a known address layout, which recent kernels randomise too widely.
setarch -R build/tsan/test_running
