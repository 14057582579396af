"""JavaScript and TypeScript, with jest, vitest, mocha, node:test, ava and tap."""

from gate.languages.javascript.framework import FRAMEWORK
from gate.languages.javascript.syntax import read, read_statements

__all__ = ["FRAMEWORK", "read", "read_statements"]
