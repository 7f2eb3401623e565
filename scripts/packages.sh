#!/bin/sh
# Usage: packages.sh GROUP...
# Installs the Debian packages that the groups need and this machine lacks. Without apt, or with
# INSTALL_DEPS=0, it only names them.
set -eu

# Each line: group, how to tell that it is there, what to look for, Debian package.
needs='
build command cc gcc
build header stdio.h libc6-dev
build command pkg-config pkg-config
build library sqlite3 libsqlite3-dev
build library jansson libjansson-dev
build library libgit2 libgit2-dev
build library yaml-0.1 libyaml-dev
build library zlib zlib1g-dev
build library libzstd libzstd-dev
build library libxxhash libxxhash-dev
build library expat libexpat1-dev
build library libcmark-gfm libcmark-gfm-dev
build header cmark-gfm-core-extensions.h libcmark-gfm-extensions-dev
demo command gnuplot gnuplot-nox
demo command git git
test library cmocka libcmocka-dev
test command curl curl
test command jq jq
test command zstd zstd
test command sqlite3 sqlite3
test command xmllint libxml2-utils
test file /usr/share/zoneinfo/Asia/Tokyo tzdata
test command jsonschema python3-jsonschema
test file /usr/share/i18n/locales/tr_TR locales
test command man man-db
test command groff groff-base
test command yq yq
test command pytest-3 python3-pytest
test command chromium chromium
test command cmark-gfm cmark-gfm
deb command dpkg-shlibdeps dpkg-dev
bench command jq jq
bench command node nodejs
bench command npm npm
bench command taskset util-linux
bench file /usr/bin/time time
fuzz command clang clang
fuzz fuzzer clang libclang-rt-dev
lint command clang-format clang-format
lint command clang-tidy clang-tidy
lint command shellcheck shellcheck
'

is_present() {
    case $1 in
    command) command -v "$2" ;;
    library) pkg-config --exists "$2" ;;
    header) echo "#include <$2>" | cc -I"$(pkg-config --variable=includedir libcmark-gfm)/" -E - ;;
    file) test -e "$2" ;;
    fuzzer) ls "$("$2" -print-runtime-dir)"/libclang_rt.fuzzer*.a ;;
    esac >/dev/null 2>&1
}

# A function, because the shell of macOS cannot read a case inside $(...).
list_missing() {
    echo "$needs" | while read -r group kind name package; do
        case " $* " in
        *" $group "*) is_present "$kind" "$name" || printf ' %s' "$package" ;;
        esac
    done
}

missing=$(list_missing "$@")
[ -n "$missing" ] || exit 0

if [ "${INSTALL_DEPS:-1}" = 0 ] || ! command -v apt-get >/dev/null; then
    echo "These packages are missing (by their Debian names):$missing" >&2
    # Without gnuplot debrief still runs, and its reports say that the charts are missing.
    [ "$missing" = " gnuplot-nox" ] && exit 0
    exit 1
fi

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Installing with ${as_root:+sudo }apt-get (INSTALL_DEPS=0 turns this off):$missing" >&2
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word per package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >&2
