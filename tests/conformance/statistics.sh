# shellcheck shell=bash
# The permutation scan on 14 series of the Turing Change Point Dataset (van den Burg and Williams,
# 2020). The expected points are another implementation's, with another generator; the scores are
# against the marks of that study's annotators.

TCPD=$CORPUS/statistics/data/tcpd

# The study's two scores. Each takes a list of points for each annotator as its input.
# shellcheck disable=SC2016 # the variables are jq's
SCORES='
    def mean: add / length;
    def with_origin: . + [0] | unique;
    def matches($found):
        reduce .[] as $point ($found;
            . - [map(select(. - $point | fabs <= 5)) | sort_by(. - $point | fabs) | .[0]])
        | ($found | length) - length;
    def f1($points):
        ($points | with_origin) as $found
        | map(with_origin)
        | ((add | unique | matches($found)) / ($found | length)) as $precision
        | (map(matches($found) / length) | mean) as $recall
        | 2 * $precision * $recall / ($precision + $recall);
    def segments($n): . + [$n] | with_origin | [.[:-1], .[1:]] | transpose;
    def overlap($other):
        [., $other] | transpose as [$starts, $ends]
        | (($ends | min) - ($starts | max)) / (($ends | max) - ($starts | min));
    def cover($points; $n):
        def best_overlap: . as $marked | $points | segments($n) | map(overlap($marked)) | max;
        map(segments($n) | map((.[1] - .[0]) * best_overlap) | add / $n) | mean;
'

# points_in SERIES: as the table has them.
points_in() {
    local points
    points=$(jq '.series[0].raw[]' "$TCPD/$1.json" | "$BUILD/tests/conformance/change_points" |
        sort -nu | paste -sd ,) || return
    echo "${points:--}"
}

# scores_of SERIES LENGTH POINTS: F1 and covering.
scores_of() {
    jq -r --arg series "$1" --argjson n "$2" --argjson points "[${3#-}]" \
        "$SCORES"'[.[$series][]] | "\(f1($points)) \(cover($points; $n))"' "$TCPD/annotations.json"
}

to_three_places() {
    awk '{ printf "%.3f %.3f\n", $1, $2 }'
}

means_of() {
    awk '{ f1 += $1; cover += $2 } END { printf "%.3f and %.3f", f1 / NR, cover / NR }' "$1"
}

test_the_scores_match_their_worked_examples() {
    same '[909091,800000,795414]' "$(jq -nc "$SCORES"'
        [([[], [10], [50]] | f1([10]), f1([])), ([[], [10], [40]] | cover([10]; 45))]
        | map(. * 1e6 | round)')"
}

test_the_scan_finds_the_expected_points() {
    local series n zero_f1 zero_cover expected f1 cover points
    while IFS=$'\t' read -r series n zero_f1 zero_cover expected f1 cover; do
        points=$(points_in "$series")
        same "$series $expected" "$series $points"
        same "$f1 $cover" "$(scores_of "$series" "$n" "$points" | tee -a scan | to_three_places)"
        same "$zero_f1 $zero_cover" "$(scores_of "$series" "$n" - | tee -a zero | to_three_places)"
    done < <(tail -n +2 "$TCPD/expected.tsv")
    [ -s scan ] || fail "there are no series in $TCPD"
    echo "# statistics: the points of $(wc -l <scan) series match; F1 and covering are" \
        "$(means_of scan), against $(means_of zero) for reporting nothing"
}
