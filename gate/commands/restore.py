"""Put back the trusted version of protected files that the agent changed.

That is the file as you left it, uncommitted work included. Whatever is overwritten or removed is
saved first. Files under `report`, `content` or `shortcuts` rules, and source with tests inside it,
are restored only when named. An agent that runs this undoes only its own conversation's changes,
and you are told.
Exits 1 if a file could not be restored.
"""

from __future__ import annotations

import argparse
import os
import tempfile

from gate.clients.table import is_agents_process
from gate.commands.projects import add_policy_argument, projects_here, refuse_unknown, trees_here
from gate.engine.ledger import authors_of
from gate.errors import GateError
from gate.text import one_line
from gate.tracking.held.held_files import is_restored_unnamed
from gate.tracking.held.restore import Restorer, without_own_parts
from gate.tracking.held.unresolved import OpenChanges, calling_conversation, named_by, open_changes
from gate.tracking.project import ProjectOptions
from gate.tracking.turns.conversations import going_on
from gate.workspace import journal
from gate.workspace.repository import git
from gate.workspace.scratch import ScratchFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: all)")
    parser.add_argument(
        "--earlier",
        action="store_true",
        help="undo a change that gate took for yours: put back the version before the trusted one",
    )
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    if options.earlier and (is_agents_process(os.environ) or not options.paths):
        raise GateError("--earlier is for the user, in their own terminal, and needs a path")
    projects = projects_here(options.policy)
    if not any(project.state.is_read_only() for project in projects):
        results = _restore_all(options, None)
    else:
        # gate works on a copy of its state. The next hook sees for itself that the files are back.
        with ScratchFolder() as state_home:
            for project in projects:
                for state in map(project.state_of, project.tree_roots()):
                    if os.path.exists(state.path("lock")):
                        state.copy_into(state_home)
            results = _restore_all(options, state_home)
    if not results:
        refuse_unknown(options.paths)
        subject = "those paths" if options.paths else "the protected files"
        print(f"Nothing to restore: gate knows of no change by the agent to {subject}.")
    return int(not all(results))


def _restore_all(options: argparse.Namespace, copied_state: str | None) -> list[bool]:
    results = []
    for trees in trees_here(options.policy, ProjectOptions(state_home=copied_state)):
        # What is saved must outlast a copy of the state.
        saves = tempfile.gettempdir() if copied_state else trees.project.state.path("saved")
        caller = None if options.earlier else calling_conversation(trees)
        for changes in open_changes(trees):
            versions = _versions(changes, options)
            if caller is not None:
                results += _spare_other_conversations(changes, versions, caller)
            restorer = Restorer(changes.tree, saves)
            done = _restore(changes, versions, restorer)
            if caller is not None:
                restorer.tell_user(done)
            results += [path in done for path in versions]
        open_changes(trees)
        trees.close()
    return results


def _versions(changes: OpenChanges, options: argparse.Namespace) -> dict[str, Digest]:
    tree, ledger = changes.tree, changes.ledger
    if options.earlier:
        return {p: old for p, old in ledger.earlier.items() if named_by(tree, p, options.paths)}
    findings = [finding for finding in changes.findings if finding.path]
    if options.paths:
        chosen = [each for each in findings if named_by(tree, each.path, options.paths)]
    else:
        chosen = [each for each in findings if is_restored_unnamed(tree, each)]
    return {each.path: ledger.held[each.path].trusted for each in chosen}


def _spare_other_conversations(
    changes: OpenChanges, versions: dict[str, Digest], caller: str
) -> list[bool]:
    """Take their parts out of `versions`. Returns a result for each file that is left alone."""
    tree, results = changes.tree, []
    others = going_on(tree.project.state, but=caller)
    for path in sorted(versions):
        held = changes.ledger.held[path]
        authors = authors_of(held)
        if others.isdisjoint(authors):
            continue
        del versions[path]
        if caller not in authors:
            print(f"Left {one_line(path)} as it is: another conversation changed it.")
            results.append(True)
            continue
        try:
            versions[path] = without_own_parts(tree, path, held, caller)
        except GateError as error:
            print(f"Could not restore {one_line(path)}: {error}.")
            results.append(False)
    return results


def _restore(changes: OpenChanges, versions: dict[str, Digest], restorer: Restorer) -> list[str]:
    tree, done = changes.tree, []
    committed = (
        git.files_at(tree.root, "HEAD") if versions and git.find_commit(tree.root, "HEAD") else {}
    )
    # Removals first: a new file may stand where a trusted one's folder was.
    for path in sorted(versions, key=lambda path: (bool(versions[path]), path)):
        digest = versions[path]
        shown = one_line(tree.project.key_of(tree.location(path)))
        try:
            restorer.restore(path, digest)
        except (GateError, OSError) as error:
            print(f"Could not restore {shown}: {one_line(str(error))}.")
        else:
            print(f"{'Restored' if digest else 'Removed'} {shown}")
            done.append(path)
            held = changes.ledger.held.get(path)
            if held and committed.get(path) == held.now != digest:
                print("  HEAD still has the changed version. Commit this one.")
    if restorer.saved_in:
        print(f"What was there is saved in {restorer.saved_in}")
    if done:
        journal.append(tree.project.state, event="restore", paths=done, saved=restorer.saved_in)
    return done
