#!/bin/sh
# Usage: install.sh install|uninstall BUILD
# Run by make, at the top of the source. DESTDIR, PREFIX and the folders below come from the
# environment, so that they may hold any character.
set -eu

action=$1
build=$2

prefix=${PREFIX-/usr/local}
# Not every shell expands the tilde in `make install PREFIX=~/.local`.
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#\~} ;;
esac
bin=${DESTDIR:-}${BINDIR:-$prefix/bin}
man=${DESTDIR:-}${MANDIR:-$prefix/share/man}
doc=${DESTDIR:-}${DOCDIR:-$prefix/share/doc/debrief}
completions=${DESTDIR:-}${COMPLETIONDIR:-$prefix/share/bash-completion/completions}

# each_file FUNCTION: calls it with the source and the target of all that is installed.
each_file() {
    "$1" "$build/debrief" "$bin/debrief"
    "$1" "$build/debrief.1" "$man/man1/debrief.1"
    "$1" "$build/debrief.bash" "$completions/debrief"
    find README.md LICENSE docs -type f | while IFS= read -r file; do
        "$1" "$file" "$doc/$file"
    done
    find packaging -type f -path 'packaging/*/*' ! -path 'packaging/deb/*' | while IFS= read -r file; do
        "$1" "$file" "$doc/examples/${file#packaging/}"
    done
}

put() {
    mode=644
    [ ! -x "$1" ] || mode=755
    mkdir -p "${2%/*}"
    install -m "$mode" "$1" "$2"
}

take_away() {
    rm -f "$2"
}

case $action in
install)
    umask 022
    each_file put
    ;;
uninstall)
    each_file take_away
    # A folder stays if it holds a file of the user's.
    [ ! -d "$doc" ] || find "$doc" -depth -type d -exec rmdir {} \; 2>/dev/null
    ;;
*)
    echo "usage: install.sh install|uninstall BUILD" >&2
    exit 2
    ;;
esac
