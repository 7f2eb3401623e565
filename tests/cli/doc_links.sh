# shellcheck shell=bash
# The links of the README and the manual.

# prose PAGE: its lines outside fenced blocks.
prose() {
    awk '/^```/ { inside = !inside; next } !inside' "$1"
}

# anchors PAGE: those that GitHub makes of its headings.
anchors() {
    prose "$1" | sed -nE 's/^#+ //p' | sed -E 's/\]\([^)]*\)//g' |
        tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

# broken_links PAGE: prints each relative link whose file or anchor does not exist.
broken_links() {
    local link path target
    prose "$1" | { grep -oE '\]\([^):]+\)' || true; } | tr -d ']()' | while read -r link; do
        path=${link%%#*}
        target=$(dirname "$1")/${path:-$(basename "$1")}
        if [ ! -e "$target" ]; then
            echo "$1: $link"
        elif [ "$link" != "$path" ] && ! grep -qxF -- "${link#*#}" <<<"$(anchors "$target")"; then
            echo "$1: $link"
        fi
    done
}

test_a_missing_page_or_anchor_is_noticed() {
    printf '%s\n' '# Two words' '[a](#two-words) [b](page.md#three) [c](gone.md) [d](https://example.com)' >page.md
    same $'page.md: page.md#three\npage.md: gone.md' "$(broken_links page.md)"
}

test_every_relative_link_leads_somewhere() {
    local page
    find "$ROOT/README.md" "$ROOT/docs" -name '*.md' | while read -r page; do
        broken_links "$page"
    done >broken
    same '' "$(cat broken)"
}
