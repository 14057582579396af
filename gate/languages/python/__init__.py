"""Python, with pytest and unittest."""

from gate.languages.python.framework import FRAMEWORK
from gate.languages.python.syntax import read, read_statements

__all__ = ["FRAMEWORK", "read", "read_statements"]
