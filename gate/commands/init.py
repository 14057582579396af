"""Write policy.yaml, unless there is one, and register `gate hook` with your agent.

With neither --check nor --protect, the policy is worked out from the project's CI, tasks and files.
The current folder is the project: run this where you start the agent.
If `gate` is not on PATH, the hook is registered as with --local.
It asks nothing, and runs no check unless you add --try. Running it again brings the hook entries
up to date.
"""

from __future__ import annotations

import argparse
import math
import os
import re
import sys
import tempfile

from gate.clients import table
from gate.errors import GateError
from gate.hook_events import MARGIN
from gate.lint.linter import lint
from gate.lint.timeouts import longest_seconds
from gate.policy.load import load, read_file
from gate.policy.schema import Policy
from gate.setup import find_tests, first_policy, ignored
from gate.setup.first_policy import indented
from gate.setup.first_run import try_checks
from gate.setup.output import finding_of, say, shown
from gate.setup.prettier_style import Style, style_for
from gate.setup.wiring import health, hook_test, registration
from gate.setup.wiring.install_plan import InstallPlan, other_clients_in, plan_for
from gate.text import listing
from gate.tracking.settings_files import is_user_folder, user_folder
from gate.workspace import locate, system
from gate.workspace.files import read_bytes, write_atomically

# Not `policy.yaml`, which would make the home folder a project.
USER_POLICY = "gate-policy.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check", type=_text, metavar="CMD", help="a command that must pass before a turn ends"
    )
    parser.add_argument(
        "--protect",
        type=_text,
        action="append",
        default=[],
        metavar="GLOB",
        help="files to lock, as in .gitignore; may be repeated",
    )
    parser.add_argument(
        "--timeout", type=_seconds, metavar="S", help="seconds that a check may take (default: 300)"
    )
    parser.add_argument(
        "--client",
        action="append",
        choices=[client.name for client in table.WITH_HOOKS],
        help=f"the agent to register with; may be repeated (default: {table.DEFAULT.name})",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--local",
        action="store_true",
        help="register in .claude/settings.local.json, for you alone; gate need not be on PATH",
    )
    where.add_argument(
        "--user",
        action="store_true",
        help="register for all your projects, with one policy in your home and never a project's",
    )
    parser.add_argument(
        "--try",
        dest="try_checks",
        action="store_true",
        help="also run each check once, and report its time, its runner and what is red already",
    )
    parser.add_argument("--dry-run", action="store_true", help="show the policy and write nothing")


def _text(value: str) -> str:
    if not value.strip():
        raise argparse.ArgumentTypeError("must not be empty")
    return value


def _seconds(value: str) -> float:
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{value!r} is not a number of seconds above 0")


def run(options: argparse.Namespace) -> int:
    root = locate.real(os.getcwd())
    clients = [
        table.CLIENTS[name] for name in dict.fromkeys(options.client or [table.DEFAULT.name])
    ]
    if not options.user and any(
        is_user_folder(f"{root}/{c.user_folder}", os.environ) for c in clients
    ):
        raise GateError(
            "the settings in this folder apply to every project. Run `gate init` in a project,"
            " or `gate init --user`."
        )
    if options.user:
        path = f"{user_folder(table.DEFAULT, os.environ)}/{USER_POLICY}"
    else:
        path = locate.policy_in(root) or f"{root}/policy.yaml"
    style, exists = style_for(path), os.path.lexists(path)
    text, notes = (None, _ignored(options)) if exists else _draft(options, root, style)
    policy = _validated(path, text)
    # Every file is vetted before any is written.
    plans = [
        plan_for(client, root, path if options.user else None, options.local, _longest_wait(policy))
        for client in clients
    ]
    if not options.dry_run:
        for plan in plans:
            plan.file.install(plan.data, locate.state_home(os.environ))
        if text is not None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(path, text.encode())
    _report(options.dry_run, path, text, policy, plans)
    if exists and not options.user:
        notes += _offers(path, policy)
    notes += [plan.note for plan in plans if plan.note]
    if not (options.user or options.client):
        notes += other_clients_in(root)
    for note in notes:
        say("note", note)
    if options.try_checks and not options.user:
        _try(policy, path, root, style)
    if options.dry_run:
        print(f"\n{text}" if text else "", end="")
        return 0
    if not options.user:
        return _verify(options, root, path, policy, plans)
    # The folder that the user happens to be in has no part in this.
    with tempfile.TemporaryDirectory(prefix="gate-probe-") as empty:
        return _verify(options, locate.real(empty), path, policy, plans)


def _try(policy: Policy, path: str, root: str, style: Style) -> None:
    system.raise_on_termination(GateError("stopped"))

    def tell(label: str, text: str) -> None:
        if label == "yaml":
            print(indented(f"    {text}", style))  # whole, and indented as the policy needs it
        else:
            say(label, text)
        sys.stdout.flush()

    try_checks(policy, path, root, os.environ, style, tell)


def _ignored(options: argparse.Namespace) -> list[str]:
    flags = [f"--{name}" for name in ("check", "protect", "timeout") if getattr(options, name)]
    return [f"Ignored {listing(flags)}: edit the existing policy instead."] if flags else []


def _offers(path: str, policy: Policy) -> list[str]:
    """A user who has written `untested: false` has decided already."""
    if policy.untested or re.search(rb"(?m)^\W*untested\W*:", read_bytes(path) or b""):
        return []
    return [
        f"To be told what a turn leaves untested, add this line to {shown(path)}: untested: true"
    ]


def _draft(options: argparse.Namespace, root: str, style: Style) -> tuple[str, list[str]]:
    """A new policy's text, and what the user should know about it."""
    notes, has_check = [], bool(options.check)
    if options.check or options.protect:
        text = first_policy.as_asked(options.check, options.protect, options.timeout, style)
    elif options.user:
        text = first_policy.for_user(style)
    else:
        survey = find_tests.survey(root, os.environ)
        text = first_policy.for_project(survey, options.timeout, style)
        has_check = bool(survey.checks)
        notes += survey.notes
    if options.timeout and not has_check:
        notes.append("Ignored --timeout: there is no check.")
    if not options.user and (outer := locate.find_policy(root)):
        _, outer_policy = outer
        notes.append(f"For sessions started here, this policy replaces {outer_policy}.")
    return text, notes


def _validated(path: str, text: str | None) -> Policy:
    """A registered hook denies every change while its policy is broken."""
    loaded = load(path, read_file if text is None else lambda _: text.encode())
    if loaded.policy:
        return loaded.policy
    if text is not None:
        causes = "; ".join(each.advice() for each in loaded.diagnostics)
        raise GateError(f"these options make no valid policy, so nothing was written: {causes}")
    causes = "\n".join(map(str, loaded.diagnostics[:10]))
    raise GateError(
        f"{shown(path)} has errors, so nothing was written. Mend it; or if it is another"
        f" tool's, put gate's policy in .claude/policy.yaml.\n{causes}"
    )


def _longest_wait(policy: Policy) -> int:
    """Checks run side by side, and then the judges in turn."""
    checks = map(longest_seconds, policy.checks.values())
    judges = sum(judge.timeout for judge in policy.judges.values())
    return math.ceil(max(checks, default=0) + judges + 2 * MARGIN)


def _report(
    dry_run: bool, path: str, text: str | None, policy: Policy, plans: list[InstallPlan]
) -> None:
    write = "to write" if dry_run else "wrote"
    say("kept" if text is None else write, shown(path))
    if text:
        _describe(policy)
    for plan in plans:
        name, count = shown(plan.file.path), len(plan.client.events)
        if plan.data == plan.file.data:
            say("kept", f"{name}: gate is registered already")
        else:
            say(write, f"{name}: gate's hook, on {count} events")


def _describe(policy: Policy) -> None:
    for rule in policy.protect.values():
        if not rule.secret:
            say("", f"protects {listing([glob.text for glob in rule.paths])} ({rule.mode})")
    for check in policy.checks.values():
        place = f" in {check.cwd}" if check.cwd != "." else ""
        say("", f"runs `{check.run}`{place} before the agent may finish")


def _verify(
    options: argparse.Namespace, root: str, path: str, policy: Policy, plans: list[InstallPlan]
) -> int:
    found = registration.problems(root, os.environ, policy)
    found = [each for each in found if each.code != "not-registered"]
    for problem in found:
        say(*finding_of(problem))
    if not options.user:
        for warning in lint(path, (root, path), os.environ):
            if warning.code not in registration.CODES:
                say(*finding_of(warning))
        for finding in health.missing_runners(policy, root, os.environ):
            say(*finding)
    for other in hook_test.registered(root, os.environ):
        if not hook_test.can_start(other, root, os.environ):
            say("error", hook_test.cannot_start(other))
            return 1
    holds = all(each.severity != "error" for each in found)
    for plan in plans:
        proof = hook_test.prove(plan.call_hook(), root, path, os.environ, enforced=policy.enforce)
        holds &= proof.holds
        say("proved" if proof.holds else "error", proof.account)
        for finding in health.activation(plan.call_hook(), os.environ):
            say(*finding)
        for finding in health.trust(plan.client, root, os.environ):
            say(*finding)
    shared = [plan.file.path for plan in plans if not plan.is_private]
    hidden = list(ignored.unshared(root, [path, *shared])) if shared else []
    for finding in hidden:
        say(*finding)
    if holds:
        say("next", _next_step(options, plans, can_commit=not hidden))
    else:
        say("next", "Mend the error above, then run `gate doctor`.")
    return int(not holds)


def _next_step(options: argparse.Namespace, plans: list[InstallPlan], *, can_commit: bool) -> str:
    session = f"a new {' or '.join(plan.client.title for plan in plans)} session"
    if options.user:
        return f"Start {session} in any project."
    if private := [os.path.basename(plan.file.path) for plan in plans if plan.is_private]:
        return f"Keep {listing(private)} out of git, and start {session} here."
    if not can_commit:
        return f"Start {session} in this folder."
    files = "both files" if len(plans) == 1 else "these files"
    return f"Commit {files}, and start {session} in this folder."
