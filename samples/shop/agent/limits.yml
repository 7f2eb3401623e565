# Read by the invented shop's nightly agent loop.
implementer:
  max_turns: 60
  timeout_minutes: 30
reviewer:
  max_turns: 20
  timeout_minutes: 10
