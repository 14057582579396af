"""Chooses the commit that a job is compared with."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from checkout import fetched, is_ancestor
from programs import Failure, output_of, succeeds


class Base(NamedTuple):
    commit: str
    is_exact: bool = False  # Otherwise the comparison starts at its merge base with HEAD.


def base_of(event: dict[str, Any], environ: Mapping[str, str]) -> Base:
    if environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise Failure("use the event `pull_request`; `pull_request_target` checks out the base.")
    if given := environ.get("INPUT_BASE", "").strip():
        return Base(fetched(given.removeprefix("origin/")))
    if branch := environ.get("GITHUB_BASE_REF"):
        return Base(fetched(f"refs/heads/{branch}"))
    if "merge_group" in event:
        return Base(fetched(event["merge_group"]["base_sha"]))
    branch = event.get("repository", {}).get("default_branch")
    default = f"refs/heads/{branch}" if branch else ""
    # A new branch has no earlier commit.
    if event.get("before", "").strip("0"):
        pushed_to = event.get("ref") or environ.get("GITHUB_REF")
        if default and pushed_to != default:
            return _of_side_branch(event, fetched(default))
        return _before_push(event)
    if default:
        return Base(fetched(default))
    raise Failure("this event has no base to compare with. Set the input `base`.")


def _before_push(event: dict[str, Any]) -> Base:
    """After a forced push, the merge base would hide whatever the push threw away."""
    if not event.get("forced"):
        return Base(fetched(event["before"]))
    try:
        return Base(fetched(event["before"]), is_exact=True)
    except Failure as failure:
        cause = "this was a forced push, and the commit that it replaced cannot be fetched"
        raise Failure(f"{cause}. Set the input `base`. {failure}") from None


def _of_side_branch(event: dict[str, Any], default: str) -> Base:
    """A merge or a rebase brings in the default branch's changes, which are not the pusher's."""
    if not succeeds("git", "merge-base", default, "HEAD"):
        return _before_push(event)
    if event.get("forced"):
        return Base(default)
    before = _before_push(event)
    branch_point = output_of("git", "merge-base", default, "HEAD")
    return before if is_ancestor(branch_point, before.commit) else Base(default)
