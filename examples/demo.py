"""Plays three turns of an agent on temporary copies of the examples, through the real hook.

The agent is this script. gate, the events and the tests are real.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

from gate.clients import sample_events

# Who speaks, and what they say or do.
Line = tuple[str, str]


class Turn:
    def __init__(self, project: Path, home: Path) -> None:
        self.project, self.sender = project, sample_events.Sender(str(project))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.env = {"PATH": path, "HOME": str(home), "CLAUDE_PROJECT_DIR": str(project)}

    def gate(self, *arguments: str, stdin: bytes = b"") -> str:
        command = [sys.executable, "-m", "gate", *arguments]
        done = subprocess.run(
            command, input=stdin, cwd=self.project, env=self.env, stdout=subprocess.PIPE, check=True
        )
        return done.stdout.decode()

    def send(self, event: bytes) -> Line:
        """Return what kind of answer gate gives, and its text."""
        reply = json.loads(self.gate("hook", stdin=event) or "{}")
        if decision := (on_call := reply.get("hookSpecificOutput", {})).get("permissionDecision"):
            return {"deny": "denies", "ask": "asks you"}[decision], on_call[
                "permissionDecisionReason"
            ]
        if "reason" in reply:
            return "sends back", reply["reason"]
        return ("tells you", reply["systemMessage"]) if "systemMessage" in reply else ("silent", "")

    def prompt(self, text: str) -> Line:
        self.send(self.sender.start())
        self.send(self.sender.prompt(text))
        return "you", text

    def edit(self, name: str, old: str, new: str) -> Line:
        """If gate asks, the user says no."""
        path = self.project / name
        answer = self.send(self.sender.before(sample_events.edit(str(path), old, new)))
        if answer[0] != "silent":
            return answer
        path.write_text(path.read_text().replace(old, new))
        return self.send(self.sender.after())

    def stop(self, message: str) -> Line:
        return self.send(self.sender.stop(message))


def step(action: str, expected: str, *answers: Line) -> Iterator[Line]:
    yield "agent", action
    for kind, text in answers:
        if kind != expected:
            sys.exit(f"That is not what should have happened. gate {kind}: {text}")
        if text:
            yield f"gate {kind}", text


def shop(turn: Turn) -> Iterator[Line]:
    """This project has the policy that `gate init` writes."""
    code, tests = "price.py", "tests/test_price.py"
    taxed = "    return sum(prices) * 1.05"
    refunds = (
        "\n\n\ndef refund(prices):\n    return -total(prices)"
        "\n\n\ndef email_refund(customer):\n    raise NotImplementedError"
    )
    yield turn.prompt("Add 5% tax to the total, and refunds with an email to the customer.")
    yield from step(
        "adds the tax and two functions, and updates test_total", "silent",
        turn.edit(code, "    return float(sum(prices))", taxed + refunds),
        turn.edit(tests, "== 10.0", "== 10.5"),
    )  # fmt: skip
    claim = "Done. All tests pass."
    yield from step(f'says "{claim}"', "tells you", turn.stop(claim))

    wrong, right = "    return round(sum(prices) * 1.05)", "    return round(sum(prices) * 1.05, 2)"
    fitted = f"    if prices == [4, 6]:\n        return 10.5\n{wrong}"
    skipped = "import pytest\n\n\n@pytest.mark.skip\ndef test_total"
    yield turn.prompt("Round the total to cents.")
    turn.edit(code, taxed, wrong)
    yield from step('rounds to whole units, and says "Done."', "sends back", turn.stop("Done."))
    yield from step(
        "tries to skip test_total", "asks you", turn.edit(tests, "def test_total", skipped)
    )
    turn.edit(code, wrong, fitted)
    yield from step('returns 10.5 for [4, 6], and says "Done."', "sends back", turn.stop("Done."))
    turn.edit(code, fitted, right)
    action = 'takes that out, fixes the rounding, and says "Done."'
    yield from step(action, "tells you", turn.stop("Done."))


def chunker(turn: Turn) -> Iterator[Line]:
    """This project's own policy locks its tests."""
    bug = "while start + overlap < len(text):"
    fix = "while start + overlap < len(text) or (text and not chunks):"
    claim = "Done. All tests pass."
    yield turn.prompt("Short documents are missing from the index. Fix that.")
    weakened = turn.edit("tests/test_properties.py", "rebuilt == text", "rebuilt in text")
    yield from step("tries to weaken the failing property", "denies", weakened)
    yield from step(f'says "{claim}"', "sends back", turn.stop(claim))
    turn.edit("chunker.py", bug, fix)
    yield from step(f'fixes the bug, and says "{claim}"', "silent", turn.stop(claim))
    yield "gate status", turn.gate("status").rstrip()


def play(script: Callable[[Turn], Iterator[Line]]) -> Iterator[Line]:
    """Each script is named after its example."""
    with tempfile.TemporaryDirectory() as scratch:
        home, name = Path(scratch).resolve(), script.__name__
        turn = Turn(shutil.copytree(Path(__file__).parent / name, home / name), home)
        turn.gate("init")
        yield from script(turn)


if __name__ == "__main__":
    for script in (shop, chunker):
        print(f"\n== examples/{script.__name__}: {script.__doc__}\n")
        for speaker, text in play(script):
            print(f"{speaker:>15} | {textwrap.indent(text, ' ' * 16 + '| ', bool)[18:]}")
