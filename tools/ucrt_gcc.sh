# shellcheck shell=sh disable=SC2034
# Sourced: installs a GCC for the C runtime of Windows's Python and R, which Debian's is not for.
# Its programs are $ucrt-gcc and so on.
ucrt=$PWD/build/ucrt-gcc/bin/x86_64-w64-mingw32
[ -x "$ucrt-gcc" ] ||
    micromamba create -q -y -p "$PWD/build/ucrt-gcc" -c conda-forge gcc_impl_win-64 binutils_impl_win-64
