"""One version of a project's files, as bytes, as text and as data."""

from __future__ import annotations

from gate.settings.formats import readable, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

LARGEST_TEXT = 500_000


class FileTree:
    """Paths are relative, and the root is "". Each file is read at most once."""

    def __init__(
        self, read: Callable[[str], bytes | None], paths: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self._read, self._list = read, paths
        self._paths: list[str] | None = None
        self._texts: dict[str, str] = {}
        self.consulted: dict[str, bytes | None] = {}

    def paths(self) -> list[str]:
        if self._paths is None:
            self._paths = list(self._list())
        return self._paths

    def read(self, path: str) -> bytes | None:
        if path not in self.consulted:
            self.consulted[path] = self._read(path)
        return self.consulted[path]

    def text(self, path: str) -> str:
        """A file that is missing, binary, very large or named by an absolute path has no text."""
        if path not in self._texts:
            content = b"" if path.startswith("/") else self.read(path) or b""
            is_text = len(content) <= LARGEST_TEXT and b"\0" not in content
            self._texts[path] = text_of(content) if is_text else ""
        return self._texts[path]

    def data(self, path: str) -> Any:
        """A file that is missing or broken sets nothing."""
        return readable(path, self.text(path))
