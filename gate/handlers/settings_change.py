"""ConfigChange: the client asks whether to load settings that changed on disk."""

from __future__ import annotations

from gate.clients.table import weakening
from gate.engine import decide
from gate.engine.ledger import trusted_before
from gate.handlers.session import Session
from gate.rules import guard
from gate.tracking.ownership.sync import Occasion, sync
from gate.verdict import Verdict


def settings_changed(session: Session) -> Verdict:
    """Every file is judged, whichever changed: letting one load would load the others too."""
    project, turn = session.project, session.turn
    tree = session.trees.main
    ledger = sync(tree, Occasion(turn))
    adopted = {path for n in ledger.notes if n.at > turn.noticed for path in n.paths}
    findings, notices = [], []
    client = session.event.client
    own = [file for file, owner in project.settings_files().items() if owner == client]
    for path in dict.fromkeys(map(project.key_of, own)):
        pending = ledger.pending.get(path)
        is_agents = bool(pending) or path in ledger.held
        if is_agents:
            before = trusted_before(ledger, path, pending.old if pending else None)
        elif path in adopted and path in ledger.earlier:
            before = ledger.earlier[path]
        else:
            continue
        detail = weakening(client, path, tree.content(before), tree.on_disk(path))
        if detail and (is_agents or ledger.policy_waits):
            findings.append(guard.finding(project.policy, "settings", path, detail))
        elif detail:
            notices.append(f"{path} changed outside the agent's calls: {detail}.")
    verdict = decide.on_call(project.policy, findings, "block")
    if verdict.decision == "block":
        notices += [
            f"{finding.summary} while the agent worked, so it was not loaded. It would load at the"
            " next start: run `gate restore` to undo it, or `gate approve` if it is yours."
            for finding in findings
        ]
    return verdict.but(notices=(*verdict.notices, *notices))
