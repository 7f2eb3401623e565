# shellcheck shell=sh
# What the history scripts share.

# start_repository NAME EMAIL
# Your own identity, hooks and signing stay out of it, so the hashes are the same everywhere.
start_repository() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    export GIT_AUTHOR_NAME="$1" GIT_AUTHOR_EMAIL="$2"
    export GIT_COMMITTER_NAME="$1" GIT_COMMITTER_EMAIL="$2"
    git init -q .
    git symbolic-ref HEAD refs/heads/main
}

# commit TIME MESSAGE PATH...
commit() {
    time=$1 message=$2
    shift 2
    git add -f "$@"
    GIT_AUTHOR_DATE=$time GIT_COMMITTER_DATE=$time git commit -q -m "$message"
}

# edit FILE SED_SCRIPT
edit() {
    sed "$2" "$1" >"$1.new"
    mv "$1.new" "$1"
}
