#!/bin/sh
# The study behind docs/bandwidth.md and docs/intervals.md. It takes a few minutes.
set -eu
cd "$(dirname "$0")/../.."
study=build/release/bench_study
every=intervals=confidence,prediction,band

run() {
    echo "$*"
    "$study" "$@"
}

run 100 100,500,2000,5000 $every
run 200 500,2000 held-out $every
for variant in degree=0 degree=2 degree=3 deriv=1 span=0.3 span=0.75 ar runs spread; do
    run 100 500 $variant
done
run 100 500 robust=3 outliers
run 50 500,2000 drift

"$study" 2 100,500,2000 dump held-out | Rscript bench/study/peers.R
