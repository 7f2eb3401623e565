# An invented project, for trying debrief.
project: invented-shop
sources:
  - .claude/
  - docs/sprint-artifacts/
  - telemetry/
