"""What new items do to the other tests of their module. A new file is a crate of its own."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.tampering.file import SuspectFile


def findings(file: SuspectFile) -> Iterator[TestChange]:
    for was, now in file.scopes_with_old_tests():
        known = {each.key for each in was.definitions.get("*", ())}
        imports = now.definitions.get("*", [])
        for each in imports:
            if each.key not in known and len(imports) > len(known):
                yield file.doubt(each, "imports every name of a module, which may rebind some")
