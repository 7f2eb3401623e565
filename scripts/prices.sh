#!/bin/sh
# Usage: prices.sh [FILE]
# Prints schema/derived/20-prices.sql from the table of pydantic/genai-prices. FILE is a copy of
# the table, whose modification day dates the list. Without it, today's table is downloaded.
set -eu

url=https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json
table=${1:-}
if [ -z "$table" ]; then
    table=$(mktemp)
    trap 'rm -f "$table"' EXIT
    curl --fail --silent --show-error --location --output "$table" "$url"
fi
day=$(date -u -r "$table" +%F)
rows=$(jq -r -f "$(dirname "$0")/prices.jq" "$table")

cat <<EOF
-- List prices from pydantic/genai-prices (MIT, copyright Pydantic Services Inc.), written by
-- \`make prices\`. This file is only data. 21-spend.sql says how a price is chosen.

CREATE TEMP VIEW price_list (date) AS VALUES ('$day');

-- US dollars per million tokens. A row holds from a day in UTC (null: from the model's release),
-- for contexts over a size. Each day of a model has a row for size 0.
CREATE TEMP VIEW listed_price (
    model, from_day, context_over, input, cache_write_5m, cache_write_1h, cache_read, output
) AS VALUES
$rows;
EOF
