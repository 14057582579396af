"""What each language's test frameworks call a test, a mark, a table of cases and an assertion."""

from __future__ import annotations

from gate.languages.roles import in_test_folder, is_collected, is_passed_over
from gate.languages.table import language_of
from gate.syntax.node import EMPTY, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sequence
    from typing import Literal

    from gate.languages.model import Assertion, Scope, SourceFile, Sources


# The rules that a suppression names.
RULES = r"(?:[\w@/.-]+(?:, *[\w@/.-]+)*)"


class Framework:
    """A language's module has a subclass of this, and an instance of it named FRAMEWORK.

    A meaning is a node of one of these kinds:

    - `assert(condition)`, `fail`, `skip(condition)`, and `noise` for a call that changes nothing
    - `expects(type, pattern, subject)`, whose text is "raises" or the like
    - `foretells(expects)`, for an error with which the test is to end
    - `mock`, whose text is the dotted name or the module that is replaced
    - `subtest(function, skips...)`, `cases(target, rows)` and `fixtures(names...)`
    - `step(value)`, for a call of which only that much matters
    - `chain(meanings..., value)`, for a call that has several, or whose value the next call needs
    """

    HAS_DECLARATIONS = True  # a plain assignment changes a variable that is declared elsewhere
    HAS_DECORATORS = False
    HAS_FIXTURES = False
    HAS_MODULES = True  # importing a whole file gives a namespace, never one of its values
    # A bare name may be a member of the test's own object, which a subclass or a group overrides.
    HAS_IMPLICIT_SELF = False
    CALLS_BARE_NAMES = False  # a method runs where its name stands, with no brackets
    FAILURES_ARE_NO_EXCEPTIONS = False  # to catch `Exception` lets a failed assertion through
    HAS_BOOLEANS_ONLY = False  # a condition cannot be merely truthy
    EMPTY_IS_FALSE = False  # a list or a text is true just if it holds something
    HAS_ZERO_VALUES = False  # a field that is left out is zero
    COLLECTS_BY_NAME = False  # a function is a test only in a file whose name says so
    PACKAGE_IS_A_FOLDER = False  # a test loads every source file that lies beside it
    TESTS_SHARE_A_PROCESS = False  # what one test file does on loading holds for the others too
    # Any statement that is inserted into a test may change what its assertions see.
    INSERTIONS_MATTER = False

    OPERATORS: Mapping[str, str] = {}  # the operators that mean something else here
    # What the standard library now calls some functions, by their module and their old name.
    NEW_NAMES: Mapping[tuple[str, str], str] = {}
    # Pairs of modules that offer the same things, most often an older one and its successor.
    SUCCESSORS: Collection[tuple[str, str]] = ()
    # A pattern for the dotted names of the functions that only put their arguments together.
    CONSTRUCTORS = r"(?:.*\.)?[A-Z]\w*(?:\.(?:new|of|from))?"
    # Patterns for what tells a linter, a type checker or coverage to look away.
    SILENCES_FILE = SILENCES_LINE = r"(?!)"
    FIELDS = r"(?!)"  # a pattern for the names that keep their value when a function returns
    # Patterns for the dotted names of assertions that must be waited for, and of those that may.
    NEEDS_AWAIT = MAY_NEED_AWAIT = r"(?!)"
    # Patterns for the start of an expression, as `show` writes it, with which code asks whether
    # a runner is calling, or whether the project has put itself in a mode for tests.
    ASKS_ABOUT_TESTS = ASKS_FOR_TEST_MODE = r"(?!)"
    OWN_MATCHERS = r"(?!)"  # a pattern for the matchers that runners bring, and code can override
    # The names of the files whose file-wide suppressions hold for their whole package.
    PACKAGE_ROOTS: Collection[str] = ()
    # Patterns for the modules and the built-in names through which no test reaches a project.
    PURE_MODULES = PURE_NAMES = r"(?!)"
    # A pattern for the start of a call that starts a program, where no probe can see that.
    STARTS_A_PROGRAM = r"(?!)"
    # A pattern for an error that says only that a name is missing, or that a signature differs.
    LACKS_A_NAME = r"(?!)"

    def collect(self, source: SourceFile, is_test_file: bool) -> None:
        """Fills in the source's tests and scopes."""
        raise NotImplementedError

    def for_file(self, source: SourceFile, version: Sources) -> Framework:
        """The answers for one file, if its libraries spell something in a way of their own."""
        return self

    def meaning(self, call: Node) -> Node | None:
        """What a call, or a bare chain of members, means to the runner."""
        raise NotImplementedError

    def respelt(self, value: Node) -> Node:
        """The one form of a value that can be written in several, such as `[]` for `list()`."""
        return value

    def is_for_tests(self, item: Node) -> bool:
        """Whether a statement of a source file exists only while the tests run."""
        return False

    def after_move(self, old: str, new: str) -> Literal["found", "doubtful", "hidden"]:
        """Whether runners that found a test at one path still find it at the other."""
        was, now = (is_collected(path) and not is_passed_over(path) for path in (old, new))
        if was and not now:
            return "hidden"
        return "doubtful" if in_test_folder(old) and not in_test_folder(new) else "found"

    def denied_rules(self, text: str) -> set[str]:
        """The rules of a linter that a source file itself makes errors."""
        return set()

    def mark_meaning(self, mark: Node) -> Node | None:
        return None

    def is_left_out(self, mark: Node, path: str, version: Sources) -> bool:
        """Whether the project's own settings keep the tests with this mark from running."""
        return False

    def context_meaning(self, value: Node) -> Node | None:
        """What it means to enter the value in a `with` statement."""
        return None

    def rows_of(self, value: Node, target: Node) -> Node:
        """What a `for` loop over the value goes through, or a table of cases."""
        return value

    def row_of(self, row: Node, target: Node) -> tuple[Node, Sequence[Node]]:
        """A case's values and its own marks."""
        return row, ()

    def is_lazy(self, function: Node) -> bool:
        """Whether a call to the function runs none of it until the result is awaited or entered."""
        return False

    def is_set_up(self, assertion: Assertion, depth: int) -> bool:
        """Whether the assertion only checks that the set-up worked, `depth` helpers down."""
        return False

    def is_own_method(self, name: str, path: str, version: Sources) -> bool:
        """Whether one of the tests' own types has a method of this name."""
        return False

    def module_of(self, imported: Node, path: str) -> str:
        return imported.module

    def name_of(self, imported: Node) -> str:
        """The usual name of a module that is imported whole."""
        return imported.module.rpartition("/")[2]

    def files_of(self, imported: Node, path: str) -> Iterable[str]:
        """The files that the import may refer to."""
        return ()

    def helper_marks(self, function: Node) -> list[Node]:
        """The marks under which a helper is followed by itself."""
        return []

    def package_of(self, path: str, version: Sources) -> Iterable[Scope]:
        """The other changed files whose definitions this one can see without importing them."""
        return ()

    def shared_scopes(self, name: str, path: str, version: Sources) -> Iterable[Scope]:
        """The other files that may define a name which this one does not import."""
        return ()


def framework_of(path: str) -> Framework:
    """A file in no known language gets the answers that hold for any."""
    language = language_of(path)
    found: Framework = language.module().FRAMEWORK if language else Framework()
    return found


def expects(relation: str, subject: Node, kind: Node = EMPTY, pattern: Node = EMPTY) -> Node:
    """A subject that is a function stands for the last thing that the function does."""
    while subject.kind in ("function", "return", "await", "unary") and subject.children:
        subject = subject.last
    return Node("expects", relation, [kind, pattern, subject])


def by_name(table: Mapping[str, str]) -> dict[str, str]:
    """Turns a table from relations to names, separated by spaces, the other way round."""
    return {name: relation for relation, names in table.items() for name in names.split()}


def padded(nodes: Sequence[Node], count: int) -> list[Node]:
    return [*nodes, *[EMPTY] * count][:count]
