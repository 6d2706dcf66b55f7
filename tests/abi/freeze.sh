#!/usr/bin/env bash
# Records what the checkout's version promises: its ABI, its interface list and files that it wrote.
# Run it last before a release, and never again for that version.
# usage: freeze.sh BUILD_DIR        a build for x86-64 with -Ddebug=true, OTF2 and SQLite
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
build=$(realpath "$1")
python=${PYTHON:-/usr/bin/python3}
export PYTHONPATH=$root/python TRACEANALYSIS_LIBRARY=$build/lib/libtraceanalysis.so.1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

ninja -C "$build" >/dev/null
release=$("$python" -c 'import traceanalysis; print(traceanalysis.__version__.rpartition(".")[0])')
mkdir "$scratch/out"
"$here/describe.sh" "$build" >"$scratch/out/libtraceanalysis-$release.abi"
grep -q "<function-decl name='tra_input_summarize'" "$scratch"/out/*.abi || {
    echo "$0: $1 has no debugging information; configure it with -Ddebug=true" >&2
    exit 1
}
"$root/examples/samples/make-traces.sh" "$build" "$scratch/traces"
"$python" "$here/test_interface.py" "$build" "$scratch/traces" >"$scratch/out/interface-$release.json"
"$python" "$here/stored_files.py" "$scratch/out/stored-$release"
cp -r "$scratch"/out/* "$here"
echo "recorded release $release in $here"
