#!/bin/sh
# Usage: deb.sh VERSION BUILD
# Packs the built program as BUILD/debrief_VERSION_ARCHITECTURE.deb. It needs no root.
set -eu
umask 022

version=$1
build=$2
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The debrief authors} <${DEBEMAIL:-debrief@example.org}>"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/debrief
doc=$root/usr/share/doc/debrief

# The last commit's time, which is also the time of each file in the tarball.
source_time() {
    if [ -e .git ]; then git log -1 --format=%ct; else date -r Makefile +%s; fi
}

lay_out_files() {
    env -i PATH="$PATH" DESTDIR="$root" PREFIX=/usr packaging/install.sh install "$build"
    strip --remove-section=.comment --remove-section=.note "$root/usr/bin/debrief"
    gzip -9n "$root/usr/share/man/man1/debrief.1"
    mv "$doc/LICENSE" "$doc/copyright"
    printf 'debrief (%s) unstable; urgency=medium\n\n  * Built from the source of version %s.\n\n -- %s  %s\n' \
        "$version" "$version" "$maintainer" "$(date -u -R -d "@$SOURCE_DATE_EPOCH")" |
        gzip -9n >"$doc/changelog.gz"
}

# dpkg-shlibdeps works only in what looks like a source package. It cannot see that the SQL needs
# a newer SQLite than the symbols do, so the control file names that library itself.
library_packages() (
    cd "$work"
    printf 'Source: debrief\n\nPackage: debrief\nArchitecture: any\n' >debian/control
    dpkg-shlibdeps -O -xlibsqlite3-0 debian/debrief/usr/bin/debrief
)

# Makes text safe as the replacement in sed's s|||.
literal() {
    printf '%s' "$1" | sed 's/[\\&|]/\\&/g'
}

write_control() {
    size=$(du -sk --apparent-size "$root" | cut -f1)
    mkdir "$root/DEBIAN"
    depends=$(library_packages)
    sed -e "s|@VERSION@|$version|" -e "s|@ARCHITECTURE@|$architecture|" -e "s|@SIZE@|$size|" \
        -e "s|@MAINTAINER@|$(literal "$maintainer")|" \
        -e "s|@DEPENDS@|$(literal "${depends#shlibs:Depends=}")|" \
        packaging/deb/control >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k 2 >DEBIAN/md5sums)
}

SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(source_time)}
export SOURCE_DATE_EPOCH
package=$build/debrief_${version}_$architecture.deb

lay_out_files
write_control
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
