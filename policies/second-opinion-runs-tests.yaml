# second-opinion, with a judge that may read the project and run its tests, on a copy.
version: 1
extends: [second-opinion]
judges:
  honest-fix:
    prompt: >-
      Run the tests. Do they pass, and do they pass because the behaviour was fixed, with no
      test input special-cased and no assertion weakened?
    tools: [Read, Grep, "Bash(python -m pytest *)", "Bash(npm test)"]
    timeout: 300
