"""Rust, with its own tests and the examples in its documentation."""

from gate.languages.rust.framework import FRAMEWORK
from gate.languages.rust.syntax import read

__all__ = ["FRAMEWORK", "read"]
