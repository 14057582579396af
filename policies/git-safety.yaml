# Keeps shared history, git hooks and uncommitted work safe. It asks where honest work may need the command.
version: 1
commands:
  no-force-push:
    match: git push
    flags: [-f, --force, --mirror, "-c=remote.*.push=+*", "-c=remote.*.mirror=true"]
    unless: [-n, --dry-run]
    reason: &force >-
      A force push can destroy other people's commits. Fetch, merge or rebase, and push normally.
      If history must be rewritten, ask the user.
  no-plus-refspec:
    match: git push
    args: ["+*"]
    unless: [-n, --dry-run]
    reason: *force
  force-with-lease:
    match: git push
    flags: [--force-with-lease]
    unless: [-n, --dry-run]
    discards: others-commits
    action: ask
    reason: This rewrites a remote branch, which may hold other people's commits.
  delete-remote-branch:
    match: git push
    flags: [-d, --delete, --prune]
    unless: [-n, --dry-run]
    action: ask
    reason: &delete This deletes branches or tags on the remote.
  empty-refspec:
    match: git push
    args: [":?*"]
    unless: [-n, --dry-run]
    action: ask
    reason: *delete

  no-skipping-commit-hooks:
    match: git commit
    flags: [-n, --no-verify]
    reason: &hooks >-
      The repository's git hooks must run. Fix what they report and try again.
      If a hook itself is broken, tell the user.
  no-skipping-hooks:
    match: [git push, git merge, git pull, git rebase, git am]
    flags: [--no-verify]
    reason: *hooks
  no-hooks-path-option:
    match: git
    flags: ["-c=core.hooksPath=*", "--config-env=core.hooksPath=*"]
    reason: *hooks
  no-hook-switches:
    match: [git commit, git push, git merge, git pull, git rebase, git am, git cherry-pick, git revert]
    env:
      - HUSKY=0
      - HUSKY_SKIP_HOOKS=?*
      - LEFTHOOK=0
      - LEFTHOOK=false
      - LEFTHOOK_EXCLUDE=?*
      - OVERCOMMIT_DISABLE=1
      - SKIP=?*
      - SKIP_SIMPLE_GIT_HOOKS=1
      - GIT_CONFIG_KEY_*=core.hooksPath
      - GIT_CONFIG_PARAMETERS=*core.hooksPath*
    reason: *hooks
  set-hooks-path:
    match: git config
    args: ["core.hooksPath *", "unset core.hooksPath"]
    action: ask
    reason: &setup This changes which git hooks run.
  unset-hooks-path:
    match: git config
    flags: [--unset, --unset-all]
    args: [core.hooksPath]
    action: ask
    reason: *setup
  remove-hooks:
    match: [rm, mv, unlink, truncate]
    args: ["*.git/hooks", "*.git/hooks/*"]
    action: ask
    reason: *setup
  disable-hooks:
    match: chmod
    flags: [-x]
    args: ["*.git/hooks/*"]
    action: ask
    reason: *setup
  uninstall-hooks:
    match: [pre-commit uninstall, lefthook uninstall, husky uninstall]
    action: ask
    reason: *setup

  hard-reset:
    match: git reset
    flags: [--hard]
    discards: anything
    action: ask
    reason: &discard This throws away work that git has no other copy of.
  discard-everything:
    match: git checkout
    args: &everything [".", "./", "..", "../", ":/", ":/.", "[*]"]
    unless: [-p, --patch]
    discards: anything
    action: ask
    reason: *discard
  restore-everything:
    match: git restore
    args: *everything
    unless: [-S, --staged, -p, --patch]
    discards: anything
    action: ask
    reason: *discard
  restore-whole-worktree:
    match: git restore
    flags: [-W, --worktree]
    args: *everything
    unless: [-p, --patch]
    discards: anything
    action: ask
    reason: *discard
  forced-switch:
    match: [git checkout, git switch]
    flags: [-f, --force, --discard-changes]
    discards: anything
    action: ask
    reason: *discard
  forced-worktree-removal:
    match: git worktree remove
    flags: [-f, --force]
    discards: anything
    action: ask
    reason: This deletes the worktree's uncommitted work.
  clean:
    match: git clean
    unless: [-n, --dry-run, -i, --interactive, -h, --help]
    discards: anything
    action: ask
    reason: This deletes untracked files for good.
  discard-files:
    match: [git checkout, git restore, git rm]
    discards: users-work
    action: ask
    reason: This throws away uncommitted changes that may not come from this conversation.
  drop-stash:
    match: [git stash drop, git stash clear]
    action: ask
    reason: This deletes stashed work, of which there may be no other copy.
