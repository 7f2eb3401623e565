# shellcheck shell=bash
# Links from evidence to the origin's pages.

# link_for ORIGIN
link_for() {
    git config remote.origin.url "$1"
    debrief run -q --format markdown
    sed -n 's/.*](\(https[^)]*\)\/blob\/.*/\1/p' debrief-report/report.md | sort -u
}

test_evidence_links_to_a_known_host_and_never_with_a_password() {
    git init -q
    seq -f 'rule %g' 500 >CLAUDE.md
    git add CLAUDE.md
    git -c user.name=test -c user.email=test@example.test commit -qm 'Add rules'
    same https://github.com/a/b "$(link_for git@github.com:a/b.git)"
    same https://gitlab.com/a/b/- "$(link_for https://user:word@gitlab.com/a/b)"
    same '' "$(link_for ssh://git@github.com:22/a/b)"
    same '' "$(link_for https://example.test/a/b)"
}
