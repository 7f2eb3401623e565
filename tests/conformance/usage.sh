# shellcheck shell=bash
# The built-in prices against the corpus's table.

# A request for each price of each row, on a branch of its own, just inside the row's date and
# context. Cache reads pad the context. Each carries the cost and the unpriced tokens to expect.
price_probes() {
    grep -v '^#' "$CORPUS/delegation/prices.tsv" | tail -n +2 | jq -Rc '
        split("\t") as [$model, $from, $over, $input, $short, $hour, $read, $output]
        | ($over | tonumber) as $padding
        | ([$input, {input_tokens: 1000}], [$short, {cache_creation_tokens: 1000}],
           [$hour, {cache_creation_tokens: 1000, cache_creation_1h_tokens: 1000}],
           [$read, {cache_read_tokens: ($padding + 1001)}],
           [$output, {output_tokens: 1000}]) as [$price, $tokens]
        | "\($model) \($from) \($over) \($tokens | keys | join(" "))" as $name
        | {cost: (($padding + 1) * ($read | tonumber) + 1000 * ($price | tonumber? // 0)),
           unpriced: (if $price == "" then 1000 else 0 end),
           event: ({type: "request", id: $name, branch: $name, model: $model,
                    time: "\(if $from == "" then "2024-01-01" else $from end)T00:00:00Z",
                    cache_read_tokens: ($padding + 1)} + $tokens)}'
}

test_every_listed_price_is_charged() {
    price_probes >probes.json
    jq -c .event probes.json | debrief ingest --quiet --strict -
    debrief analyze usage --json >results.json
    jq -r '"\(.event.branch): \(.cost * 1000 | round) \(.unpriced)"' probes.json | sort >expected
    jq -r '.metrics.usage.by_branch[] | "\(.branch): \(.cost_usd * 1e9 | round) \(.unpriced_tokens)"' \
        results.json | sort >actual
    diff expected actual
    holds "$CORPUS/delegation/prices.tsv" "As of $(jq -r .metrics.usage.prices_date results.json)"
    echo "# delegation (prices): $(wc -l <actual) prices match"
}
