"""Ruby, with RSpec and minitest."""

from gate.languages.ruby.framework import FRAMEWORK
from gate.languages.ruby.syntax import read

__all__ = ["FRAMEWORK", "read"]
