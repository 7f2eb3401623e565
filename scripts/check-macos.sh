#!/bin/sh
# Usage: check-macos.sh 'SOURCE...' FLAG...
# Has zig's clang check each source for macOS on Arm, with warnings as errors. It writes no code.
set -eu

sources=$1
shift

# tools.sh has said that the check is skipped.
command -v zig >/dev/null || exit 0

library=$(zig env | sed -n 's/.*lib_dir[" :=]*"\(.*\)",/\1/p')
echo "$sources" | xargs -n 20 -P "$(getconf _NPROCESSORS_ONLN)" \
    zig clang -target aarch64-apple-macos13 -fsyntax-only -Werror -nostdinc \
    -isystem "$library/include" -isystem "$library/libc/include/any-macos-any" "$@"
