#!/bin/sh
# Usage: dist.sh NAME FOLDER
# Writes FOLDER/NAME.tar.gz from the last commit. The same commit gives the same bytes.
set -eu

name=$1
archive=$2/$name.tar

if [ ! -e .git ]; then
    echo "The tarball is made from a commit, and this folder is not a git checkout." >&2
    exit 1
fi
[ -z "$(git status --porcelain)" ] || echo "Uncommitted changes are left out of the tarball." >&2

mkdir -p "$2"
git -c tar.umask=022 -c core.autocrlf=false archive --prefix="$name/" -o "$archive" HEAD
gzip -9nf "$archive"
echo "$archive.gz"
