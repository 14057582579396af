"""C#, with xUnit, NUnit, MSTest, FluentAssertions and Shouldly."""

from gate.languages.csharp.framework import FRAMEWORK
from gate.languages.csharp.syntax import read

__all__ = ["FRAMEWORK", "read"]
