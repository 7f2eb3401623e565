# shellcheck shell=bash
# Each way to install, from this working tree to the main job with the source gone. The two slow
# tests compile once each, without optimisation.

VERSION=$(sed -n 's/.*define DEBRIEF_VERSION "\(.*\)"/\1/p' "$ROOT/base/common.h")

# Commits the working tree as it is, ignored files apart, to a new repository in $PLACE/origin.
publish_source() {
    mkdir "$PLACE/origin"
    tar -C "$ROOT" -cf - --exclude=./.git --exclude=./build . | tar -C "$PLACE/origin" -xf -
    (cd "$PLACE/origin" && commit_at 2026-03-01T00:00:00Z source)
}

# make_in FOLDER ARGUMENT...
make_in() {
    make -s -C "$1" -j "$(getconf _NPROCESSORS_ONLN)" BUILD=build CFLAGS=-O0 "${@:2}"
}

# runs_the_demo PROGRAM
runs_the_demo() {
    same "debrief $VERSION" "$("$1" --version)"
    exits 0 "$ROOT/samples/demo.sh" "$1" "$PLACE/demo"
    holds "$OUT" 'fell from 60 to 20'
    holds "$PLACE/demo/shop/debrief-report/index.html" '<svg'
}

# runs_on_a_bare_system FOLDER: the folder holds the program alone, and becomes the root.
runs_on_a_bare_system() {
    local enter=(env HOME=/ PATH="$PATH:/usr/sbin" chroot "$1") culprit
    runs_the_demo "$1/debrief"
    mv "$PLACE/demo/shop" "$1/"
    rm -rf "$PLACE/demo" "$1/shop/.debrief" "$1/shop/debrief-report"
    if [ "$(id -u)" != 0 ]; then
        objdump -p "$1/debrief" >headers
        lacks headers NEEDED
        echo '# skipped the bare system: chroot needs root'
        return
    fi
    culprit=$(git -C "$1/shop" log --format=%h --grep 'same limits')
    exits 0 "${enter[@]}" /debrief run --repo /shop --now 2026-03-22T08:00:00Z
    holds "$1/shop/debrief-report/report.md" "fell from 60 to 20 in commit $culprit"

    # The C library would need files of its own to convert these.
    printf '{"type":"run","id":"%s","time":"2026-03-01T10:00Z","role":"5 €"}\n' wide |
        iconv -f UTF-8 -t UTF-16 >"$1/wide.jsonl"
    printf '{"type":"run","id":"%s","time":"2026-03-01T10:00Z","role":"5 €"}\n' windows |
        iconv -f UTF-8 -t CP1252 >"$1/windows.jsonl"
    exits 0 "${enter[@]}" /debrief ingest /wide.jsonl /windows.jsonl
    same $'5 €\n5 €' "$("${enter[@]}" /debrief sql --quiet 'SELECT role FROM run')"
}

# does_the_main_job PREFIX
does_the_main_job() {
    runs_the_demo "$1/bin/debrief"
    exits 0 "$1/bin/debrief" init --config "$PLACE/demo/debrief.yml"
    exits 0 man -M "$1/share/man" debrief
    holds "$OUT" 'EXIT STATUS'
    holds "$1/share/bash-completion/completions/debrief" 'complete -o default -F _debrief debrief'
    diff -r "$ROOT/docs" "$1/share/doc/debrief/docs"
    has_the_examples "$1/share/doc/debrief/examples"
    rm -rf "$PLACE/demo"
}

has_the_examples() {
    local folder
    for folder in "$ROOT"/packaging/*/; do
        folder=$(basename "$folder")
        [ "$folder" = deb ] || diff -r "$ROOT/packaging/$folder" "$1/$folder"
    done
}

# depends_on_its_libraries PACKAGE PROGRAM
depends_on_its_libraries() {
    local library
    dpkg-deb --field "$1" Depends >depends
    objdump -p "$2" | awk '$1 == "NEEDED" { print $2 }' >needed
    holds needed libgit2
    while read -r library; do
        dpkg-query --search "*/$library" | cut -d : -f 1 >owners
        grep -qwFf owners depends || fail "no package of $library is in: $(cat depends)"
    done <needed
    dpkg-deb --field "$1" Recommends | grep -q gnuplot
    exits 0 apt-get install --simulate --no-install-recommends "$1"
}

# uninstalls_only_its_own SOURCE
uninstalls_only_its_own() {
    local stage="$PLACE/the \"stage\"" prefix="/opt/team's tools"
    (umask 077 && make_in "$1" install DESTDIR="$stage" PREFIX="$prefix")
    [ -x "$stage$prefix/bin/debrief" ]
    same '' "$(find "$stage" ! -perm -044)"
    touch "$stage$prefix/bin/other"
    make_in "$1" uninstall DESTDIR="$stage" PREFIX="$prefix"
    same "$stage$prefix/bin/other" "$(find "$stage" -type f -o -name debrief)"
}

test_from_a_clone_its_static_binary_and_its_package() {
    local clone="$PLACE/a clone" package
    publish_source
    git clone -q "file://$PLACE/origin" "$clone"
    # shellcheck disable=SC2088 # as a shell that does not expand it would pass it
    make_in "$clone" install PREFIX='~/.local'
    uninstalls_only_its_own "$clone"
    same "build/debrief-$VERSION.tar.gz" "$(make_in "$clone" dist LIBICONV="$ROOT/build/tools/lib/libiconv.a")"
    install -D "$clone/build/debrief-$VERSION-linux-$(uname -m)" "$PLACE/bare/debrief"
    if command -v dpkg-shlibdeps >/dev/null; then
        package=$PLACE/debrief.deb
        mv "$clone/$(make_in "$clone" deb)" "$package"
        cmp "$package" "$clone/$(make_in "$clone" deb)"
    fi
    same '' "$(git -C "$clone" status --porcelain)"
    rm -rf "$clone" "$PLACE/origin"
    does_the_main_job "$HOME/.local"
    runs_on_a_bare_system "$PLACE/bare"

    if [ -z "${package:-}" ]; then
        echo '# skipped the Debian package: there is no dpkg-shlibdeps'
        return
    fi
    dpkg-deb --extract "$package" "$PLACE/root"
    depends_on_its_libraries "$package" "$PLACE/root/usr/bin/debrief"
    does_the_main_job "$PLACE/root/usr"
    if command -v lintian >/dev/null; then
        exits 0 lintian --fail-on error,warning "$package"
    else
        echo '# skipped lintian: it is not on PATH'
    fi
}

test_from_the_tarball_without_git() {
    publish_source
    tar -xzf "$PLACE/origin/$(make_in "$PLACE/origin" tarball)"
    rm -rf "$PLACE/origin"
    mkdir "$PLACE/no-git"
    printf '#!/bin/sh\ntouch "%s"\nexit 127\n' "$PLACE/git-was-run" >"$PLACE/no-git/git"
    chmod +x "$PLACE/no-git/git"
    PATH=$PLACE/no-git:$PATH make_in "debrief-$VERSION" install PREFIX="$PLACE/my tools"
    [ ! -e "$PLACE/git-was-run" ]
    exits 2 make_in "debrief-$VERSION" dist
    holds "$ERR" 'not a git checkout'
    rm -rf "debrief-$VERSION"
    does_the_main_job "$PLACE/my tools"
}

test_a_commit_always_gives_the_same_tarball() {
    publish_source
    (umask 077 && git clone -q "file://$PLACE/origin" clone)
    echo 'not committed' >>clone/README.md
    exits 0 make_in clone tarball
    holds "$ERR" 'Uncommitted changes are left out'
    sleep 1
    cmp "clone/$(cat "$OUT")" "$PLACE/origin/$(TZ=Asia/Tokyo make_in "$PLACE/origin" tarball)"
}

test_plain_make_names_missing_packages_and_installs_none() {
    publish_source
    mkdir "$PLACE/bin"
    for program in apt-get sudo micromamba; do
        printf '#!/bin/sh\ntouch "%s"\n' "$PLACE/installed" >"$PLACE/bin/$program"
        chmod +x "$PLACE/bin/$program"
    done
    exits 2 env PATH="$PLACE/bin:$PATH" PKG_CONFIG_LIBDIR="$PLACE/bin" \
        make -s -C "$PLACE/origin" BUILD=build
    holds "$ERR" libgit2-dev
    [ ! -e "$PLACE/installed" ]
}
