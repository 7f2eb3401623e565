# Copy to .github/workflows/agent.yml, and put debrief's repository in place of OWNER/debrief.
# An agent works each night. debrief adds that run to the earlier ones, and holds each pull request
# against the default branch.
name: agent

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# Two runs at once would start from the same database, and only the later would be kept.
concurrency:
  group: debrief-${{ github.ref }}

env:
  MAX_TURNS: 40

jobs:
  agent:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0

      - id: claude
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }}
          prompt: Read the last day's commits, and open an issue for each document that they outdate.
          claude_args: >-
            --max-turns ${{ env.MAX_TURNS }}
            --allowedTools "Read,Grep,Glob,Bash(git log:*),Bash(git show:*),Bash(gh issue create:*)"

      # Also after a failure: a run that hit its turn limit is the one to learn from.
      - if: ${{ !cancelled() }}
        uses: OWNER/debrief@main
        with:
          paths: ${{ steps.claude.outputs.execution_file }}
          turn-limit: ${{ env.MAX_TURNS }}
          fail-on: error
          new-only: true
