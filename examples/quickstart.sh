#!/usr/bin/env bash
# Installs what is missing, builds, and analyses PATH; with none, makes some traces and analyses those.
# usage: examples/quickstart.sh [PATH]        TRA_BUILD names the build folder (default: build)
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
# shellcheck source=examples/packages.sh
source "$root/examples/packages.sh"

if (($# > 1)) || [[ ${1:-} == -* ]]; then
    echo "usage: $0 [PATH]" >&2
    exit 2
fi
if (($# == 1)) && [[ ! -e $1 ]]; then
    echo "$0: $1: no such file or folder" >&2
    exit 1
fi

build=$(realpath -m "${TRA_BUILD:-$root/build}")
programs=(tra-build tra-compile-timeline tra-convert tra-correlate tra-diff tra-events tra-gpu tra-mpi tra-summary)

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# Shows an analysis only if the trace has what it needs.
show_if_it_applies() {
    local output
    if output=$("$@" --quiet 2>/dev/null); then
        printf '\n$ %s\n%s\n' "$*" "$output"
    fi
}

analyse() {
    show tra-summary "$1" --top 10
    show_if_it_applies tra-build "$1"
    show_if_it_applies tra-gpu "$1"
    show_if_it_applies tra-correlate "$1"
    show tra-convert "$1" -o "$build/timeline.html" --quiet
    printf '\nOpen %s to see the timeline.\n' "$build/timeline.html"
}

analyse_samples() {
    install_packages "${sample_packages[@]}"
    cd "$build"
    "$root/examples/samples/make-traces.sh" "$build" traces
    printf '\n== A real compile by clang++ -ftime-trace ==\n'
    show tra-build traces/build --top 3
    printf '\n== A generated OTF2 archive ==\n'
    show tra-summary traces/otf2 --across process --top 5
    show tra-mpi traces/otf2 --top 4
    printf '\n== A generated rocpd database ==\n'
    show tra-gpu traces/gpu.rpd --top 3
    show tra-correlate traces/gpu.rpd --metric sclk -n 3
    show tra-convert traces/gpu.rpd -o timeline.html --quiet
    printf '\nThe traces are in %s. Open %s to see a timeline.\n' "$build/traces" "$build/timeline.html"
}

install_packages "${build_packages[@]}"
echo "Building in $build" >&2
(
    cd "$root"
    configure "$build"
    (($#)) || programs+=(make-sample-{otf2,rocpd,pytorch})
    output=$(ninja -C "$build" "${programs[@]/#/examples/}") || {
        echo "$output" >&2
        exit 1
    }
)
PATH=$build/examples:$PATH
if (($# == 1)); then
    analyse "$1"
else
    analyse_samples
fi
printf 'The programs are in %s; each has --help.\n' "$build/examples"
