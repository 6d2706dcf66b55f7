#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
# usage: tests/run.sh [MESON_OPTION...]        TRA_BUILD names the build folder (default: build)
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=examples/packages.sh
source examples/packages.sh

install_packages "${build_packages[@]}" "${sample_packages[@]}" "${test_packages[@]}"
# Ubuntu has these browsers only as snaps. Without one, its tests are skipped.
if grep -qx ID=debian /etc/os-release 2>/dev/null; then
    install_packages chromium firefox-esr
fi

TRA_BUILD=$(realpath -m "${TRA_BUILD:-build}")
# The comparison of the ABI reads the debugging information.
configure "$TRA_BUILD" -Dtests=enabled -Ddebug=true "$@"
ninja -C "$TRA_BUILD"

# The system's Python is the one that sees the packages above.
python=/usr/bin/python3
[[ -x $python ]] || python=python3
results=("$TRA_BUILD/meson-logs/testlog.junit.xml" "$TRA_BUILD/pytest.junit.xml")
rm -f "${results[@]}"
status=0
meson test -C "$TRA_BUILD" --no-rebuild --print-errorlogs || status=1
export TRA_BUILD TRACEANALYSIS_LIBRARY=$TRA_BUILD/lib/libtraceanalysis.so.1 PYTHONPATH=$PWD/python
"$python" -m pytest -q -rs --junitxml="${results[1]}" tests || status=1
"$python" tests/tally.py "$status" "${results[@]}"
