"""Kotlin, with kotlin.test and all that Java's tests use."""

from gate.languages.kotlin.framework import FRAMEWORK
from gate.languages.kotlin.syntax import read

__all__ = ["FRAMEWORK", "read"]
