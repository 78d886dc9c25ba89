#!/bin/sh
# Cross-compiles and links the R package's DLL for Windows through its own Makevars, in a copy of
# the checkout whose links are text files, as Git for Windows leaves them. Nothing is run.
# Needs Debian and micromamba.
set -eu
cd "$(dirname "$0")/.."
tools/setup.sh test windows
. tools/ucrt_gcc.sh
copy=$PWD/build/windows-r
rm -rf "$copy"
git ls-files -z include src r | git -c core.symlinks=false checkout-index -z --stdin --prefix="$copy/"

# R.dll is taken to export what this system's R does.
{
    printf 'LIBRARY R.dll\nEXPORTS\n'
    nm -D --defined-only --format=just-symbols "$(R RHOME)/lib/libR.so" | grep '^R\|^[A-Z]'
} >"$copy/R.def"
"$ucrt-dlltool" -d "$copy/R.def" -l "$copy/libR.a"

# The rule and the flags that R adds to Makevars. This GCC, like Debian's, is patched to avoid
# aligned moves; the last flag undoes that, so that the check is of nearfit's own remedy.
make -s -j "$(getconf _NPROCESSORS_ONLN)" -C "$copy/r/src" -f Makevars -f - SHLIB=nearfit.dll \
    CC="$ucrt-gcc" R_HEADERS="$(R CMD config --cppflags)" <<'END'
ALL_CPPFLAGS = $(R_HEADERS) -DNDEBUG $(PKG_CPPFLAGS)
ALL_CFLAGS = $(PKG_CFLAGS) -O2 -Wall -mfpmath=sse -msse2 -mstackrealign -malign-vector-insn
$(SHLIB): $(OBJECTS)
	$(CC) -shared -static -o $@ $(OBJECTS) $(PKG_LIBS) -L../.. -lR
END
tools/check_dll.sh "$copy/r/src/nearfit.dll"
"$ucrt-objdump" -p "$copy/r/src/nearfit.dll" | grep -q ' R_init_nearfit$'
echo "Linked $copy/r/src/nearfit.dll."
