#!/usr/bin/env bash
# Prints the ABI of a library built with debugging information. Each release saves this as a baseline.
# usage: describe.sh BUILD_DIR
set -euo pipefail
exec abidw --suppressions "$(dirname "$0")/private-types.suppr" --drop-undefined-syms \
    --exported-interfaces-only --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
    --short-locs --type-id-style hash "$1/lib/libtraceanalysis.so"
