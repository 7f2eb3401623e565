#!/bin/sh
# Usage: replay.sh REPLAYER...
# Gives each target its saved inputs, and names those on which it fails.
set -u

status=0
for replayer; do
    inputs=$(dirname "$0")/inputs/${replayer##*/}
    timeout 600 "$replayer" "$inputs"/* && continue
    status=1
    for input in "$inputs"/*; do
        timeout 60 "$replayer" "$input" 2>/dev/null || echo "FAILED $replayer $input"
    done
done
[ $status = 0 ] && echo "$# fuzz targets passed their saved inputs"
