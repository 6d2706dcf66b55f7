#!/usr/bin/env bash
# Builds the library without its optional parts, as the static subproject of another project and
# with warnings as errors, and checks what comes of it. It uses the compiler and meson on the PATH.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# usage: expect STATUS PATTERN COMMAND...
expect() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    # shellcheck disable=SC2053  # a glob
    [[ $status == "$1" && $output == $2 ]] && return
    printf '%s: expected status %s and "%s", got status %s and:\n%s\n' \
        "${*:3}" "$1" "$2" "$status" "$output" >&2
    exit 1
}

# As a project of its own it is only configured, which is where a newer meson would object.
expect 0 '*' meson setup alone "$root" --fatal-meson-warnings -D{otf2,sqlite,isal}=disabled

cp "$root"/tests/project/host/* "$root/examples/api/time_trace.c" .
mkdir subprojects
ln -s "$root" subprojects/traceanalysis
expect 0 '*' meson setup build --force-fallback-for=traceanalysis -Dlink=static \
    -Dbuildtype=plain -Doptimization=1 -Dtraceanalysis:werror=true \
    -Dtraceanalysis:{otf2,sqlite,isal}=disabled
built=subprojects/traceanalysis
mapfile -t programs < <(basename -s .c "$root"/examples/tra-*.c)
expect 0 '*' ninja -C build host "${programs[@]/#/$built/examples/}"
PATH=$work/build/$built/examples:$PATH

# Every public function is there, and the host needs none of what was left out.
expect 0 '' comm -23 <(grep -o 'tra_\w*' "$root/lib/traceanalysis.map" | sort) \
    <(nm --defined-only "build/$built/lib/libtraceanalysis.a" | grep -o 'tra_\w*$' | sort -u)
expect 1 '' grep -E 'NEEDED.*(traceanalysis|otf2|trace-format|sqlite|yaml|isal)' <(readelf -d build/host)
expect 0 $'tra-gpu *\nformats: *json*\nbuilt without: otf2 rocpd' tra-gpu --version

mkdir archive mixed
echo '[{"ph":"X","name":"InstantiateClass","ts":0,"dur":7500,"args":{"detail":"Box<int>"}}]' |
    gzip >mixed/t.json.gz
expect 0 '*7.5 ms*Box<int>' build/host mixed/t.json.gz

printf '\003BOTF2\0' >archive/traces.otf2
printf 'SQLite format 3\0' >mixed/gpu.rpd
touch index.yaml
expect 1 '*error: archive/traces.otf2: *-Dotf2=enabled' tra-summary archive/traces.otf2
expect 1 'tra-summary: error: archive/traces.otf2: *-Dotf2=enabled' tra-summary archive
expect 1 '*error: mixed/gpu.rpd: *-Dsqlite=enabled' tra-gpu mixed/gpu.rpd
expect 1 '*error: index.yaml: *-Dsqlite=enabled' tra-gpu index.yaml
expect 0 '*InstantiateClass*' tra-summary mixed
expect 0 '*warning: mixed/gpu.rpd: left out: *-Dsqlite=enabled*' tra-summary mixed
expect 1 '*error: mixed/gpu.rpd: *' tra-summary mixed --strict
echo "$("${CC:-cc}" --version | sed -n 1p) and meson $(meson --version): passed"
