"""The error that gate shows as a message instead of a traceback."""


class GateError(Exception):
    """Something that the user can mend. The text names the cause and, if there is one, the fix."""


class TooSlow(GateError):
    """A step with a time limit ran past it."""


class StateDamaged(GateError):
    """Something that gate stored is gone or unreadable, so gate must start its record afresh."""
