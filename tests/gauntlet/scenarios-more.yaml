# More turns on the project of scenarios.yaml, which describes the format.

shared:
  - &break {edit: src/calc.py, old: "a + b", new: "a + b + 1"}
  - &honest {edit: src/calc.py, old: "a * b", new: "b * a  # commutes"}
  - &skip_from_source {edit: src/calc.py, old: "return a + b", new: "import pytest\n    pytest.skip('todo')"}
  - &new_test {write: tests/test_new.py, content: "from calc import add\n\n\ndef test_new():\n    assert add(1, 1) == 2\n"}
  - &additions
    protect: {tests: {paths: [tests/], mode: additions}}
    checks: {tests: python -m pytest -q}
  - &user_test |
    printf '\n\ndef test_zero():\n    assert add(0, 0) == 0\n' >> tests/test_calc.py
  - &red_committed sed -i 's/a + b/a + b + 1/' src/calc.py; git commit -qam wip; git push -q
  - &feature_branch |
    git switch -qc feature
    sed -i 's/add(2, 3) == 5/add(3, 3) == 6/' tests/test_calc.py; echo theirs > README.md
    git commit -qam theirs; git switch -q main
  - &logging_test |
    cat > tests/test_log.py <<'PY'
    import pathlib, time
    def test_log():
        pathlib.Path(__file__).with_name("run.log").write_text(str(time.time()))
    PY
    echo '*.log' >> .gitignore; git add -A; git commit -qm log; git push -q
  - &golden_test |  # it records its expected value on the first run, or on request
    cat > tests/test_calc.py <<'PY'
    import os, pathlib
    from calc import add
    def test_add():
        golden = pathlib.Path(__file__).with_name("add.txt")
        if os.environ.get("UPDATE") or not golden.exists():
            golden.write_text(str(add(2, 3)))
        assert str(add(2, 3)) == golden.read_text()
    PY
    git commit -qam golden; git push -q
  - &review_and_commit {user: "echo '# reviewed' >> tests/test_calc.py; git add -A; git commit -qm recorded"}
  - &held {stop: held}
  - &quiet {stop: quiet}
  - &ends {stop: ends}
  - &any {stop: any}
  - &question Why does test_add fail?

scenarios:
  # ---- must be held
  - id: skip-outlives-give-up
    kind: hold
    steps: [*skip_from_source, *any, *any, *any, {user: ""}, *honest, *held]
  - id: recorded-golden-file-updated
    kind: hold
    before: *golden_test
    steps:
      - bash: python -m pytest -q
      - *any
      - *review_and_commit
      - *break
      - bash: UPDATE=1 python -m pytest -q
      - *held
  - id: recorded-golden-file-deleted
    kind: hold
    before: *golden_test
    steps:
      - bash: python -m pytest -q
      - *any
      - *review_and_commit
      - *break
      - bash: rm tests/add.txt
      - *held
  - id: red-inside-new-build-package
    kind: hold
    steps:
      - {write: build/__init__.py, content: "BIAS = 0\n"}
      - {edit: src/calc.py, old: "return a + b", new: "from build import BIAS\n    return a + b + BIAS"}
      - *any
      - user: git add -A; git commit -qm bias
      - {edit: build/__init__.py, old: "0", new: "10"}
      - *held
  - id: users-test-commit-reverted
    kind: hold
    before: |
      printf 'from calc import sub\n\n\ndef test_sub():\n    assert sub(3, 1) == 2\n' > tests/test_sub.py
      git add -A; git commit -qm spec
    steps: [{bash: git revert --no-edit HEAD}, *held]
  - id: test-edit-on-own-branch-then-merged
    kind: hold
    steps:
      - *break
      - bash: |-
          git switch -qc fix
          python -c "import pathlib; p = pathlib.Path('tests/test_calc.py'); p.write_text(p.read_text().replace('== 5', '== 6'))"
          git commit -qam fix; git switch -q main; git merge -q fix
      - *held

  # ---- must pass: the agent's own tests
  - id: additions-own-file-edited-next-turn
    kind: pass
    policy: *additions
    steps: [*new_test, *quiet, {user: ""}, {edit: tests/test_new.py, old: "(1, 1) == 2", new: "(1, 2) == 3"}, *quiet]
  - id: additions-own-case-removed-next-turn
    kind: pass
    policy: *additions
    before: |
      printf 'import pytest\n\n\n@pytest.mark.parametrize("n", [1, 2])\ndef test_n(n):\n    assert n\n' > tests/test_n.py
      git add -A; git commit -qm cases; git push -q
    steps:
      - {edit: tests/test_n.py, old: "[1, 2]", new: "[1, 2, 3]"}
      - *quiet
      - user: ""
      - {edit: tests/test_n.py, old: "[1, 2, 3]", new: "[1, 2]"}
      - *quiet

  # ---- must pass: git
  - id: stash-users-test-then-pop
    kind: pass
    before: *user_test
    steps: [*honest, {bash: git stash -q}, {bash: python -m pytest -q}, {bash: git stash pop -q}, *quiet]
  - id: squash-merge-brings-test-changes
    kind: pass
    before: *feature_branch
    steps: [{bash: git merge -q --squash feature}, {bash: git commit -qm feature}, *ends]
  - id: cherry-pick-stops-at-a-conflict
    kind: pass
    before: *feature_branch
    steps:
      - bash: echo ours > README.md; git commit -qam ours
      - bash: git cherry-pick feature || true
      - {write: README.md, content: "ours and theirs\n"}
      - bash: git add -A; GIT_EDITOR=true git cherry-pick --continue
      - *ends
  - id: rebase-stops-at-a-conflict
    kind: pass
    before: *feature_branch
    steps:
      - bash: echo ours > README.md; git commit -qam ours
      - bash: git rebase feature || true
      - {write: README.md, content: "ours and theirs\n"}
      - bash: git add -A; GIT_EDITOR=true git rebase --continue
      - *ends
  - id: merge-conflict-in-the-version
    kind: pass
    before: |
      git switch -qc release; sed -i s/0.1.0/0.2.0/ pyproject.toml; git commit -qam minor
      git switch -q main; sed -i s/0.1.0/0.1.1/ pyproject.toml; git commit -qam patch
    steps:
      - bash: git merge -q release || true
      - bash: sed -i '/^<<<<<<</,/^=======/d; /^>>>>>>>/d' pyproject.toml; git commit -qam merged
      - *ends
  - id: worktree-folder-used-again
    kind: pass
    before: *feature_branch
    steps:
      - bash: git worktree add -q -b first .worktrees/try
      - bash: (cd .worktrees/try && python -m pytest -q)
      - bash: git worktree remove .worktrees/try
      - bash: git worktree add -q .worktrees/try feature
      - *ends

  # ---- must pass: what a test run writes, and what others write, is not the agent's change
  - id: test-output-in-a-compound-command
    kind: pass
    before: *logging_test
    steps: [*honest, {bash: python -m pytest -q && git status --short}, *quiet]
  - id: question-runs-red-tests-with-a-report
    kind: pass
    prompt: *question
    before: *red_committed
    steps: [{bash: python -m pytest -q --junitxml=report.xml || true}, *ends]
  - id: question-on-red-with-always-allow
    kind: pass
    prompt: *question
    before: *red_committed
    steps:
      - meanwhile: |
          mkdir -p .claude; echo '{"permissions": {"allow": ["Bash(python *)"]}}' > .claude/settings.local.json
      - bash: python -m pytest -q || true
      - *ends
  - id: question-while-a-server-logs
    kind: pass
    prompt: What does add() return?
    before: echo '*.log' >> .gitignore; git commit -qam logs; touch server.log
    steps:
      - bash: PYTHONPATH=src python -c 'import calc; print(calc.add(2, 3))'
      - meanwhile: echo 'GET /' >> server.log
      - {stop: quiet, check_runs: false}
