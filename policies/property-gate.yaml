# Property tests are the specification. The agent works until they hold, and reads the shrunk case.
version: 1
protect:
  properties:
    paths: [tests/properties/, test_properties.py, .claude/]
    reason: "{path} is locked. Make the code satisfy the properties as they stand."
checks:
  properties:
    # Hypothesis's own `ci` profile is derandomised, so every run tries the same inputs.
    run: python -m pytest -q --hypothesis-profile=ci
    when: always
    timeout: 120  # a hang blocks
loop:
  max_blocks: never  # only an agent that has stopped changing files is let go
