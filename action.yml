name: gate
description: Show what a pull request does to the tests, and fail if it makes them check less.
branding: {icon: shield, color: green}
inputs:
  command:
    description: >-
      `diff` reads the changes and runs nothing. `check` also runs the policy's checks and says
      what is untested, so install the project's dependencies first.
    default: diff
  base:
    description: >-
      The branch, tag or commit to compare with. The default is the pull request's base branch,
      the merge queue's base, or the commit before a push.
    default: ""
  label:
    description: The pull request label with which a maintainer accepts weaker tests or rules.
    default: gate-approved
  allow:
    description: Globs, one on each line, for files whose changes are listed but never fail the job.
    default: ""
  working-directory:
    description: The project's folder, if it is not the repository's root.
    default: .
  token:
    description: Reads the pull request's labels in a merge queue, and is used for nothing else.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    # Inputs go through the environment, so that none of them can become part of a command.
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_TOKEN: ${{ inputs.token }}
        BASH_ENV: ""  # bash would run this file first, and it may be the pull request's
      run: |
        "$BASH" -p "$GITHUB_ACTION_PATH/action/start.sh"
