"""Java, with JUnit, TestNG, AssertJ, Hamcrest and Mockito."""

from gate.languages.java.framework import FRAMEWORK
from gate.languages.java.syntax import read

__all__ = ["FRAMEWORK", "read"]
