"""Finds other people's changes that a git command brings without moving HEAD to them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.analysis import Run

    # A span holds the revisions before and after a change. An empty first one means the merge base.
    Span = tuple[str, str]

_TAKES_A_STASH = ("pop", "apply", "branch")


def _words(run: Run) -> list[str]:
    from gate.shell.arguments import Arguments

    return Arguments(run.program, run.args).words if run.program == "git" else []


def sets_work_aside(runs: tuple[Run, ...]) -> bool:
    stashes = [words for words in map(_words, runs) if words[:1] == ["stash"]]
    return bool(stashes) and stashes[-1][1:2] in ([], ["push"], ["save"])


def offered_by(runs: tuple[Run, ...], root: str, since: float) -> list[Span]:
    """List what a command that is about to run may bring from a squash or from the user's stash.

    A stash is the user's if it was made before the time `since`.
    """
    spans: list[Span] = []
    for run in (run for run in runs if {"stash", "--squash"} & set(run.args)):
        action, *rest = _words(run) or [""]
        if action == "stash" and rest[:1] and rest[0] in _TAKES_A_STASH:
            for commit in _older_stash(root, rest[-1], since):
                spans.append((f"{commit}^", commit))
        elif action in ("merge", "pull") and "--squash" in run.args:
            spans += [("", name) for name in (rest[:3] if action == "merge" else ["FETCH_HEAD"])]
    return spans


def _older_stash(root: str, name: str, since: float) -> list[str]:
    from gate.workspace.repository.git import stashes

    number = name.removeprefix("stash@{").removesuffix("}")
    index = int(number[:6]) if number.isdecimal() else 0
    return [commit for commit, at in stashes(root)[index : index + 1] if at <= since]
