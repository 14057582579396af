"""Claude Code's side: the event table, the wire format and the settings files."""
