"""Finds the project that a command in a terminal is about."""

from __future__ import annotations

import argparse
import os
import time

from gate.errors import GateError
from gate.event import Event
from gate.handlers.session import Session
from gate.setup.wiring import hook_test
from gate.text import listing
from gate.tracking.active_policy import NoPolicy
from gate.tracking.project import Project, ProjectOptions
from gate.tracking.tree import Trees
from gate.workspace import locate


def add_policy_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--policy", metavar="FILE", help="the policy, if the hook is registered with --policy"
    )


def projects_here(flag: str | None, options: ProjectOptions | None = None) -> list[Project]:
    """The project under its own policy, and under each that a registered hook names."""
    here, environ = os.getcwd(), os.environ
    if flag is not None and not os.path.isfile(flag):
        raise GateError(f"there is no policy at {flag}")
    flags = [flag]
    if not flag:
        for root in locate.possible_roots(here):
            named = (entry.policy_flag for entry in hook_test.registered(root, environ))
            flags += [os.path.join(root, hook_test.expanded(n, root, environ)) for n in named if n]
    found = []
    for each in dict.fromkeys(flags):
        if start := _root(Project(here, environ, ProjectOptions(each)), here):
            found.append(
                Project(start, environ, (options or ProjectOptions()).but(policy_flag=each))
            )
    if not found:
        raise GateError("no policy here or in a folder above. Run `gate init`.")
    return found


def _root(guess: Project, here: str) -> str | None:
    """A worktree has a copy of the policy, but its ledger knows which project it belongs to."""
    for root in locate.possible_roots(here):
        if ledger := guess.state_of(root).read("ledger"):
            return str(ledger["project"])
        if not guess.flag and locate.policy_in(root):
            return root
    return locate.root_under(guess.flag, here) if guess.flag else None


def _open_session(project: Project) -> Session:
    session = Session(project, Event("Stop", cwd=locate.real(os.getcwd())), time.time())
    session.refresh_policy()
    return session


def sessions_here(flag: str | None, options: ProjectOptions | None = None) -> list[Session]:
    sessions, errors = [], []
    for project in projects_here(flag, options):
        try:
            sessions.append(_open_session(project))
        except NoPolicy as error:
            errors.append(error)
    if not sessions:
        raise errors[0]
    return sessions


def trees_here(flag: str | None, options: ProjectOptions | None = None) -> list[Trees]:
    """Return the project's trees once for each policy, with that policy in force."""
    return [session.trees for session in sessions_here(flag, options)]


def refuse_unknown(arguments: list[str]) -> None:
    """For paths that matched no change: a typing mistake must not pass for nothing to do."""
    if unknown := [path for path in arguments if not os.path.lexists(path)]:
        raise GateError(f"there is no file {listing(unknown)}, and no change to one")
