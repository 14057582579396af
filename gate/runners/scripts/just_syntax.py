"""Cuts a justfile into statements, and works out its expressions."""

from __future__ import annotations

import re

from gate.runners.scripts.filling import LONGEST_VALUE, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# A quote that is left open takes in the rest of the file.
_STRING = (
    r"(?:'{3}.*?(?:'{3}|\Z)|'[^']*'?|`{3}.*?(?:`{3}|\Z)|`[^`]*`?"
    r'|"{3}(?:\\.|[^\\])*?(?:"{3}|\\?\Z)|"(?:\\.|[^"\\])*+"?)'
)
_TOKEN = re.compile(
    rf"(?s)#[^\n]*|\\\n|[xf]?{_STRING}|\w[\w-]*(?:::[\w-]+)*|:=|[=!][=~]|&&|\|\||\S|\n"
)
_BODY = re.compile(r"(?:[ \t][^\n]*(?:\n|\Z)|\n)*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_DEEPEST = 40


def statements(text: str) -> Iterator[tuple[list[str], str]]:
    """The tokens of each statement, and the indented lines below it."""
    tokens: list[str] = []
    at = depth = 0
    text += "\n"
    while found := _TOKEN.search(text, at):
        token, at = found[0], found.end()
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "\n" and depth <= 0 and tokens:
            body = _BODY.match(text, at)
            lines = body[0] if body else ""
            yield tokens, lines
            tokens, at, depth = [], at + len(lines), 0
        elif not token.startswith(("#", "\n", "\\\n")):
            tokens.append(token)
    if tokens:  # a bracket or a quote is left open
        yield ["(", *tokens], ""


def tokens_of(expression: str) -> list[str]:
    return [token for token in _TOKEN.findall(expression) if token.strip()]


def is_string(token: str) -> bool:
    return len(token) > 1 and token[-1] in "'\""


def string_of(token: str) -> str:
    token = token.lstrip("xf")
    text = token[3:-3].strip() if token[:3] == token[0] * 3 else token[1:-1]
    if token[0] != '"':
        return text
    return re.sub(r"(?s)\\(.)", lambda use: _ESCAPES.get(use[1], use[1]), text)


class JustExpression:
    """Takes expressions off the front of some tokens. A backtick is a call of `shell`."""

    def __init__(
        self,
        tokens: list[str],
        variable: Callable[[str], str],
        function: Callable[[str, list[str]], str],
    ) -> None:
        self._tokens, self._variable, self._function = tokens[::-1], variable, function
        self._depth = 0

    @property
    def is_done(self) -> bool:
        return not self._tokens

    def takes(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens and self._tokens[-1] in wanted else ""

    def token(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def expression(self) -> str:
        text = "/" if self._tokens[-1:] == ["/"] else ""
        self.takes("/")
        text += self.value()
        while sign := self.takes("+", "/", "&&", "||"):
            other = self.value()
            if sign in "+/":
                text += sign.strip("+") + other
            else:
                text = unknown("_", text + other)
        return text if len(text) < LONGEST_VALUE else unknown("_", ";")

    def value(self) -> str:
        self._depth += 1
        token = self.token()
        text = self._value(token) if self._depth < _DEEPEST else unknown("_", ";")
        self._depth -= 1
        return text

    def until(self, closing: str) -> list[str]:
        values = []
        while not self.is_done and not self.takes(closing):
            values.append(self.expression())
            self.takes(",")
        return values

    def _value(self, token: str) -> str:
        if token == "(":
            return "".join(self.until(")"))
        if token == "if":
            return self._choice()
        if len(token) > 1 and token.endswith("`"):
            return self._function("shell", [string_of(token)])
        if is_string(token):
            return unknown("_", token) if token[0] == "f" else string_of(token)
        # In `(test name (other))` a bracket may also start the next argument, which is rare.
        if self.takes("("):
            return self._function(token, self.until(")"))
        return self._variable(token)

    def _choice(self) -> str:
        left = self.expression()
        sign = self.takes("==", "!=", "=~", "!~")
        right = self.expression() if sign else ""
        self.takes("{")
        first = "".join(self.until("}"))
        self.takes("else")
        second = "".join(self.until("}")) if self.takes("{") else self.value()
        if sign in ("==", "!=") and "$" not in left + right:
            return first if (left == right) == (sign == "==") else second
        return first if first == second else unknown("_", first + second)
