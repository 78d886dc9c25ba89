#!/bin/sh
# The study behind docs/bandwidth.md and docs/intervals.md. It takes about ten minutes.
set -eu
cd "$(dirname "$0")/../.."
study=build/release/bench_study

run() {
    echo "$*"
    "$study" 200 "$@" held-out
}

run 100,500,2000,5000 intervals=confidence,prediction,band
for variant in degree=0 degree=1 degree=3 deriv=1 span=0.3 span=0.75 bias=corrected runs spread; do
    run 500 $variant
done
run 500 robust=3 outliers
run 500,2000 ar
run 500,2000 drift
run 500 drift variance=hac

"$study" 6 100,500,2000,5000 dump held-out | Rscript bench/study/peers.R
