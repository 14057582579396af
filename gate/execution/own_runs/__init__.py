"""Counts the agent's own run of a check, so that the user does not wait for it twice.

Where a client lets gate into the agent's shell, `calls.py` puts the probes there for a call that
runs tests. Each runner that starts then asks `starting.py` where to record, and `ending.py` keeps
what it left. `offers.py` finds the kept runs that may stand for a check's, and gate starts the
check itself. Its runner asks `replaying.py`, and ends at once if it would only repeat one of them.

Elsewhere, `typed.py` and `printed.py` go by the command's text and its output.
"""
