"""Settings as `gate init` leaves them, with one value changed."""

import json

from gate.clients.claude.settings import FORMAT
from gate.clients.hooks.register import register

GONE = object()
STOP = ("hooks", "Stop", 0, "hooks", 0)
PRE = ("hooks", "PreToolUse", 0, "hooks", 0)
OTHER = {"type": "command", "command": "true"}


def wired(place=(), value=GONE, command="gate hook"):
    document = holder = json.loads(register(FORMAT, "{}", command, 0, lambda _: True))
    for step in place[:-1]:
        holder = holder[step]
    if isinstance(holder, list) and place[-1] == len(holder):
        holder.append(value)
    elif value is not GONE:
        holder[place[-1]] = value
    elif place:
        del holder[place[-1]]
    return json.dumps(document, indent=2).encode()
