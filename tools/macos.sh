#!/bin/sh
# Cross-compiles and links the library for macOS on both architectures, with Zig's clang and its
# copy of Apple's C headers. Nothing is run.
set -eu
cd "$(dirname "$0")/.."
tools/setup.sh command plots
zig=$PWD/build/zig
[ -x "$zig/bin/pip" ] || python3 -m venv "$zig"
"$zig/bin/pip" install --quiet --disable-pip-version-check ziglang
export ZIG_GLOBAL_CACHE_DIR="$zig/cache" ZIG_LOCAL_CACHE_DIR="$zig/cache"

# CMake wants each tool as one program.
wrap() {
    name=$1 && shift
    printf '#!/bin/sh\nexec "%s" -m ziglang %s "$@"\n' "$zig/bin/python" "$*" >"$zig/bin/$name"
    chmod +x "$zig/bin/$name"
}
wrap ar ar
wrap ranlib ranlib

for arch in aarch64 x86_64; do
    build=build/macos-$arch cc=$zig/bin/$arch-cc
    wrap $arch-cc cc -target $arch-macos
    # Nothing is installed, so the tool that edits installed libraries is never called.
    cmake -G Ninja -B $build -DCMAKE_SYSTEM_NAME=Darwin -DNEARFIT_CLI=OFF -DCMAKE_C_COMPILER="$cc" \
        -DCMAKE_AR="$zig/bin/ar" -DCMAKE_RANLIB="$zig/bin/ranlib" -DCMAKE_INSTALL_NAME_TOOL=false \
        -DCMAKE_C_FLAGS=-Werror >/dev/null
    cmake --build $build
    awk '/^```/ { inside = !done && /^```c$/; done = done || inside; next } inside' docs/c.md >$build/example.c
    "$cc" -Iinclude $build/example.c $build/libnearfit.a -o $build/example-static
    "$cc" -Iinclude $build/example.c -L$build -lnearfit -o $build/example-shared
    echo "Linked the library and the manual's example in $build."
done

# The command's libraries are not here for macOS, so it is only compiled, with Debian's headers
# for them. They are set apart, or /usr/include would supply what macOS lacks.
headers=build/macos-headers
mkdir -p $headers
for header in zlib.h zconf.h jansson.h jansson_config.h readstat.h fast_float; do
    cp -r /usr/include/$header $headers
done
for source in $(git ls-files 'cli/*.c' 'cli/*.cpp'); do
    # shellcheck disable=SC2046
    "$zig/bin/python" -m ziglang c++ -target aarch64-macos -c "$source" -o $headers/out.o \
        -Wall -Wextra -Werror -Iinclude -Icli -isystem $headers \
        $(pkg-config --cflags-only-I pangocairo | sed 's/-I/-isystem /g')
done
echo "Compiled the command."
