"""PHP, with PHPUnit and Pest."""

from gate.languages.php.framework import FRAMEWORK
from gate.languages.php.syntax import read

__all__ = ["FRAMEWORK", "read"]
