# Copy to .github/workflows/tests.yml beside keep.yml, and put debrief's repository in place of
# OWNER/debrief. A pull request runs the tests that its change selects, and the default branch runs
# them all. The job `report` joins the shards, and names each failure that a selection let through.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  targeted:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: pip install pytest
      - uses: OWNER/debrief@main
        with:
          name: tests
          mode: setup
      # HEAD is the pull request merged into its base.
      - run: |
          tests=$(debrief check tests --range HEAD^..HEAD)
          [ -z "$tests" ] || printf '%s\n' "$tests" | xargs -d '\n' pytest --junitxml=junit.xml
      - if: ${{ hashFiles('junit.xml') != '' && !cancelled() }}
        uses: OWNER/debrief@main
        with:
          name: tests
          paths: junit.xml
          scope: targeted

  full:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v6
      - run: pip install pytest
      - run: git ls-files '*test_*.py' | sed -n "$SHARD~2p" | xargs -r -d '\n' pytest --junitxml="junit-$SHARD.xml"
        env:
          SHARD: ${{ matrix.shard }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: junit-${{ matrix.shard }}
          path: junit-${{ matrix.shard }}.xml
          overwrite: true

  report:
    needs: full
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v7
        with:
          pattern: junit-*
          merge-multiple: true
      - uses: OWNER/debrief@main
        with:
          name: tests
          paths: junit-*.xml
          scope: full
          fail-on: error
          new-only: true
