"""Converts between a file on disk and the different content that git may commit for it.

The two differ under a filter such as LFS or git-crypt, and under the attributes `ident` and
`working-tree-encoding`.
"""

from __future__ import annotations

from gate.tracking.tree import UNAVAILABLE, Tree
from gate.workspace.repository import git
from gate.workspace.store import ID_LENGTH, LINK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest


def as_committed(tree: Tree, path: str, digest: str, *, is_on_disk: bool = False) -> Digest:
    """Return the digest that git would commit for a version, or None if gate lacks its content."""
    if digest.endswith(LINK):
        return digest
    # A filter is a slow program, and every later hook of the turn asks the same question.
    question = f"committed as {path}"
    if known := tree.store.fact(digest, question):
        return known
    if is_on_disk:
        found = git.ask_line(tree.root, "hash-object", "--", path)
    elif (data := tree.content(digest)) is not None and data != UNAVAILABLE:
        found = git.ask_line(tree.root, "hash-object", f"--path={path}", "--stdin", stdin=data)
    else:
        return None
    with tree.state:
        tree.store.put_fact(digest, question, found)
        tree.store.commit()
    return found or None


def as_checked_out(tree: Tree, path: str, digest: Digest) -> Digest:
    """Return the digest of what git would write to disk for a commit's file, and store that."""
    if not digest or digest.endswith(LINK) or tree.coverage.is_hidden(path):
        return digest
    data = git.checked_out(tree.root, path, digest)
    if data is None:
        return digest
    with tree.state:
        content_id = tree.store.put(data)
        tree.store.commit()
    return content_id + digest[ID_LENGTH:]
