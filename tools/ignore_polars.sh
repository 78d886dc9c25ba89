#!/bin/sh
# Prints the options that keep pytest from the tests that need polars, Dask or the plotting
# libraries. Polars has no free-threaded build, and does not load under Debian's Wine.
grep -lE '^import (polars|dask|seaborn)|^from bench.harness import' tests/python/test_*.py | sed 's/^/--ignore=/'
