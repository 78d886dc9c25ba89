#!/bin/sh
# Cross-builds the library for Windows with MinGW, and runs its tests under Wine on each
# instruction set. Debian only. Arguments go to ctest.
set -eu
cd "$(dirname "$0")/.."
tools/setup.sh command windows
. tools/wine.sh
mingw=x86_64-w64-mingw32
cmocka=$PWD/build/windows-cmocka

# Debian has cmocka for Windows only as source. apt keeps its lists here, not in the system's.
build_cmocka() (
    mkdir -p "$cmocka/lists/partial" && cd "$cmocka"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
        sort -u >sources.list
    set -- -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD"
    apt-get "$@" update
    apt-get "$@" source cmocka
    cmake -G Ninja -S cmocka-*/ -B build -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_C_COMPILER=$mingw-gcc-posix -DCMAKE_INSTALL_PREFIX="$PWD" -DWITH_EXAMPLES=OFF \
        -DCMAKE_SHARED_LINKER_FLAGS=-static
    cmake --build build --target install
)
[ -f "$cmocka/lib/pkgconfig/cmocka.pc" ] || build_cmocka >/dev/null

PKG_CONFIG_LIBDIR=$cmocka/lib/pkgconfig cmake --preset windows >/dev/null
cmake --build build/windows
tools/check_dll.sh build/windows/libnearfit.dll
export WINEPATH="$cmocka/bin"
for instructions in baseline avx2 avx512; do
    echo "== $instructions, or the widest below it that this processor has"
    TEST_INSTRUCTIONS=$instructions ctest --test-dir build/windows --output-on-failure \
        --parallel "$(getconf _NPROCESSORS_ONLN)" "$@"
done
