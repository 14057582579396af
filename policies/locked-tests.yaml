# For a Node project: secrets and tests are locked, data and pushes need your word.
version: 1
protect:
  env: {paths: [.env, .env.*], except: [.env.example]}
  tests: [test/, tests/]
  data: {paths: [data/], mode: ask}
commands:
  push:
    match: git push
    action: ask
    reason: A push publishes this work.
checks:
  tests: {run: npm test, when: always}
loop:
  max_blocks: 1  # one retry, then you are warned
