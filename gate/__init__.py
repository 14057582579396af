"""gate: one policy file in place of hand-written Claude Code hooks."""

__version__ = "0.4.0"
