#!/usr/bin/env bash
# Makes the sample traces that the quickstart and the manual use, replacing earlier ones.
# usage: make-traces.sh BUILD_DIR TRACES_DIR
set -euo pipefail
build=$1 traces=$2

mkdir -p "$traces"
rm -rf "${traces:?}"/{build,otf2,gpu.rpd,pytorch}
cp -r "$(dirname "$0")/build" "$traces/build"
ninja -C "$traces/build" >/dev/null
"$build/examples/make-sample-otf2" "$traces/otf2" >/dev/null
"$build/examples/make-sample-rocpd" "$traces/gpu.rpd" >/dev/null
mkdir "$traces/pytorch"
for rank in 0 1 2 3; do
    "$build/examples/make-sample-pytorch" "$rank" >"$traces/pytorch/rank$rank.json"
done
