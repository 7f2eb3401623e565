# Copy to .github/workflows/keep.yml, and put debrief's repository in place of OWNER/debrief.
# After each run of the workflows named here, it pushes that run's facts to refs/debrief/ci.
# It runs only the default branch's code. Give it no concurrency group, which cancels waiting runs.
name: keep

on:
  workflow_run:
    workflows: [agent, tests]
    types: [completed]

permissions:
  actions: read
  contents: write

jobs:
  keep:
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: OWNER/debrief@main
        with:
          mode: keep
