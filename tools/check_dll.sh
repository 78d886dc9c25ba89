#!/bin/sh
# Reads the object code of a Windows build of the library, for faults that a test meets only by
# chance or on another machine. Usage: tools/check_dll.sh FILE
set -eu
objdump=${OBJDUMP:-x86_64-w64-mingw32-objdump}
$objdump -d "$1" >"$1.txt"
grep -q '%zmm' "$1.txt" || { echo "$1 has no AVX-512 code" && exit 1; }
# The stack is aligned to 16 bytes alone: see src/base/windows_avx.h.
if grep -E '\sv(mova|movdqa|movnt)\S* .*(\(.*%[yz]mm|%[yz]mm.*\()' "$1.txt"; then
    echo "$1 has moves that need an address aligned to 32 or 64 bytes" && exit 1
fi
if $objdump -p "$1" | grep 'DLL Name: lib'; then
    echo "$1 needs DLLs of MinGW's" && exit 1
fi
rm "$1.txt"
