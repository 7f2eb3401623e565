#!/bin/sh
# Usage: tools.sh FOLDER PROGRAM...
# Puts what Debian does not package, and what is not on PATH, into FOLDER. The programs and libraries
# come from conda-forge, through micromamba. Without it, or with INSTALL_DEPS=0, it only names them.
set -eu

folder=$1
shift

package_of() {
    case $1 in
    libiconv.a) echo libiconv ;;
    duckdb) echo duckdb-cli ;;
    zig) echo zig=0.15 ;; # check-macos.sh knows where this version keeps its headers
    *) echo "$1" ;;
    esac
}

missing=
packages=
for program; do
    if ! command -v "$program" >/dev/null && [ ! -x "$folder/bin/$program" ]; then
        missing="$missing $program"
        packages="$packages $(package_of "$program")"
    fi
done
[ -n "$missing" ] || exit 0

if [ "${INSTALL_DEPS:-1}" = 0 ] || ! command -v micromamba >/dev/null; then
    echo "Not on PATH, so the checks that need them are skipped:$missing" >&2
    exit 0
fi

# `micromamba create` refuses a folder that holds other files, such as the objects of tools/.
mkdir -p "$folder/conda-meta"
echo "Installing into $folder with micromamba (INSTALL_DEPS=0 turns this off):$packages" >&2
# shellcheck disable=SC2086 # one word per package
micromamba install -q -y -p "$folder" -c conda-forge $packages >&2 || {
    echo "micromamba could not install them; INSTALL_DEPS=0 skips the checks that need them" >&2
    exit 1
}
