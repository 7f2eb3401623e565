#!/bin/sh
# Usage: faults.sh BUILD
# Runs the tests of faults at every call in turn. `make test` takes only a sample of the calls.
set -eu

tests=$(dirname "$0")/..
EVERY_MOMENT=yes SECONDS_PER_TEST=3600 exec "$tests/run.sh" "$1" "$tests"/cli/faults_*.sh
