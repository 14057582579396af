"""Python, with pytest and unittest."""

from gate.languages.python.framework import FRAMEWORK
from gate.languages.python.syntax import read

__all__ = ["FRAMEWORK", "read"]
