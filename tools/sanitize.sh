#!/bin/sh
# Builds with clang, and runs the C tests and a little fuzzing under ASan and UBSan, and the
# threaded tests under TSan.
set -eu
cd "$(dirname "$0")/.."
jobs=$(getconf _NPROCESSORS_ONLN)
cmake --preset asan >/dev/null
cmake --build build/asan
EXACTNESS_CASES=400 ctest --test-dir build/asan --parallel "$jobs" --output-on-failure
cmake --build build/asan --target fuzz_reader fuzz_arguments
fuzz() { "$@" -seed=1 -timeout=120 -artifact_prefix=build/asan/; }
rm -rf build/asan/corpus && mkdir build/asan/corpus
fuzz build/asan/fuzz_reader -runs=20000 -max_len=1024 -close_fd_mask=2 build/asan/corpus tests/fuzz/seeds
fuzz build/asan/fuzz_arguments -runs=2000 -max_len=128 -len_control=0
cmake --preset tsan >/dev/null
cmake --build build/tsan --target test_running
# TSan needs a known address layout, which recent kernels randomise too widely.
setarch -R build/tsan/test_running
