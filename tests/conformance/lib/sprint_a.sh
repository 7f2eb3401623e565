# shellcheck shell=bash
# Rebuilds the git history of the corpus's sprint status "a" from its tables of commits and changes.

# build_sprint_a: makes the current folder that repository. Each commit has its real date and
# subject. Keys stand in the order of the final file, and one that was removed after its predecessor.
build_sprint_a() {
    local data=$CORPUS/epics/data/epics
    git init -q -b main
    LC_ALL=C awk -F '\t' '
        FNR == 1 { table++ }
        table == 1 && /^  [^ #]+:/ {
            key = $0; sub(/^ +/, "", key); sub(/:.*/, "", key)
            following[last] = key; last = key; placed[key] = 1
        }
        table == 2 && FNR > 1 {
            if (!($3 in placed)) {
                following[$3] = following[previous]; following[previous] = $3; placed[$3] = 1
            }
            previous = $3
            changes[$1] = changes[$1] " " $3 " " $5
        }
        table == 3 && FNR > 1 {
            printf "commit refs/heads/main\ncommitter test <test@example.com> %s\n", $2
            printf "data <<END\n%s\nEND\n", $3
            count = split(changes[$1], words, " ")
            for (i = 1; i < count; i += 2) status[words[i]] = words[i + 1]
            if (count == 0) next
            print "M 644 inline docs/sprint-artifacts/sprint-status.yaml\ndata <<END"
            print "development_status:"
            for (key = following[""]; key != ""; key = following[key])
                if (key in status && status[key] != "-") print "  " key ": " status[key]
            print "END"
        }' "$data/sprint-status-a.yaml" "$data/a-status-changes.tsv" "$data/a-commits.tsv" |
        git fast-import --quiet --date-format=rfc2822
    git reset -q --hard
}
