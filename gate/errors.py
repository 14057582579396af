"""The error that gate shows as a message instead of a traceback."""


class GateError(Exception):
    """Something that the user can mend. The text names the cause and, if there is one, the fix."""
