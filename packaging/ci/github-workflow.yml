# Copy to .github/workflows/agent.yml beside keep.yml, and put debrief's repository in place of
# OWNER/debrief. An agent answers @claude in comments, and reviews the project's own pull requests.
# debrief adds each run to the earlier ones, and holds pull requests against the default branch.
name: agent

on:
  issue_comment:
    types: [created]
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  MAX_TURNS: 40

jobs:
  agent:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '@claude')
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6

      - id: claude
        if: github.event_name == 'issue_comment' || github.event.pull_request.head.repo.full_name == github.repository
        uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }}
          prompt: ${{ github.event_name == 'pull_request' && 'Review this pull request.' || '' }}
          track_progress: ${{ github.event_name == 'pull_request' }}
          claude_args: --max-turns ${{ env.MAX_TURNS }}

      # The agent may have checked out a fork's code, and changed git's credentials.
      - if: ${{ !cancelled() }}
        uses: actions/checkout@v6
        with:
          fetch-depth: 0

      # Also after a failure: a run that hit its turn limit is the one to learn from.
      - if: ${{ !cancelled() }}
        uses: OWNER/debrief@main
        with:
          paths: ${{ steps.claude.outputs.execution_file }}
          turn-limit: ${{ env.MAX_TURNS }}
          fail-on: error
          new-only: true
