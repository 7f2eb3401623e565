# An invented project, for trying debrief.
project: invented-library
sources:
  - .claude/
  - .clavain/
  - docs/sprint-artifacts/
  - docs/tasks/
  - telemetry/
