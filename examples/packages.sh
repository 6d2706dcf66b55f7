# shellcheck shell=bash
# The Debian and Ubuntu packages that the project needs, and a function that installs missing ones.
# Sourced by quickstart.sh, tests/run.sh and .ci/run.

# shellcheck disable=SC2034  # read by the scripts that source this
{
    # Without dpkg-dev, meson installs into lib64, where neither pkg-config nor the loader looks.
    build_packages=(dpkg-dev gcc g++ libc6-dev meson ninja-build pkg-config libyajl-dev
        libopen-trace-format2-dev libsqlite3-dev zlib1g-dev libxxhash-dev libyaml-dev libisal-dev)
    sample_packages=(clang)
    test_packages=(abigail-tools check cmake git groff-base locales protobuf-compiler patchelf
        python3-pytest python3-otf2 python3-pandas python3-dask python3-distributed
        python3-mesonpy python3-pip python3-venv)
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ||
        { [[ $1 == pkg-config ]] && command -v pkg-config >/dev/null; }
}

install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. If a step fails, install your system's equivalents of:" >&2
        echo "  $*" >&2
        return 0
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    if ((EUID != 0)); then
        command -v sudo >/dev/null || {
            echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# usage: configure BUILD_DIR [MESON_OPTION...]. Prints meson's output only if it fails.
configure() {
    local folder=$1 output again=()
    shift
    [[ -f $folder/build.ninja ]] && again=(--reconfigure)
    output=$(meson setup "${again[@]}" "$folder" "$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}
