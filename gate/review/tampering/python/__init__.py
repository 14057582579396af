"""The hooks, fixtures, patches and module names by which Python code reaches existing tests."""

from gate.review.tampering.python.hooks import findings
from gate.review.tampering.python.modules import new_file_findings

__all__ = ["findings", "new_file_findings"]
