#!/bin/sh
# Cross-builds the library's tests for 64-bit Arm, and runs them under qemu. Debian only, as root.
set -eu
cd "$(dirname "$0")/.."
dpkg --add-architecture arm64
tools/setup.sh build aarch64
export PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig
cmake --preset aarch64 >/dev/null
cmake --build build/aarch64
# Its long double is emulated twice over, so the reference gets fewer cases.
EXACTNESS_CASES=112 ctest --test-dir build/aarch64 --output-on-failure \
    --parallel "$(getconf _NPROCESSORS_ONLN)" "$@"
