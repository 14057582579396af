"""Go, with its `testing` package and testify."""

from gate.languages.go.framework import FRAMEWORK
from gate.languages.go.syntax import read, read_statements

__all__ = ["FRAMEWORK", "read", "read_statements"]
