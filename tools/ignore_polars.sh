#!/bin/sh
# Prints the options that keep pytest from the tests that need polars or Dask. Polars has no
# free-threaded build, and does not load under Debian's Wine.
grep -lE '^import (polars|dask)|^from bench.harness import' tests/python/test_*.py | sed 's/^/--ignore=/'
