#!/bin/sh
# Builds with clang, and runs the C tests under ASan and UBSan, and the threaded ones under TSan.
set -eu
cd "$(dirname "$0")/.."
jobs=$(getconf _NPROCESSORS_ONLN)
cmake --preset asan >/dev/null
cmake --build build/asan
EXACTNESS_CASES=400 ctest --test-dir build/asan --parallel "$jobs" --output-on-failure
cmake --preset tsan >/dev/null
cmake --build build/tsan --target test_running
# TSan needs a known address layout, which recent kernels randomise too widely.
setarch -R build/tsan/test_running
