"""Bounds on the work that one command line can cause. They count work, never time."""

from __future__ import annotations

MAX_LENGTH = 1_000_000
MAX_CODE = 50_000  # characters outside heredocs
MAX_DEPTH = 60
MAX_STEPS = 10_000
MAX_PARSED = 4 * MAX_CODE
MAX_EXPANDED = 3 * MAX_LENGTH
MAX_PIECES = 20_000  # of text, as the parser asks for them
MAX_LISTED = 50_000  # names tried against globs


class PastLimit(Exception):
    """Its message is the refusal."""


class Budget:
    def __init__(self) -> None:
        self.depth = 0
        self.steps = 0
        self.parsed = 0
        self.pieces = 0
        self.expanded = 0
        self.listed = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise PastLimit(f"the command has more than {MAX_STEPS:,} parts")

    def parse(self, length: int) -> None:
        self.step()
        self.parsed += length
        if self.parsed > MAX_PARSED:
            raise PastLimit("the command holds too much shell code to parse")

    def expand(self, length: int) -> None:
        self.expanded += length
        if self.expanded > MAX_EXPANDED:
            raise PastLimit(f"the command expands to more than {MAX_EXPANDED:,} characters")

    def is_ample(self) -> bool:
        """Whether a loop can afford another round."""
        return (
            self.steps < MAX_STEPS // 2
            and self.parsed < MAX_PARSED // 2
            and self.pieces < MAX_PIECES // 2
            and self.expanded < MAX_EXPANDED // 2
        )

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise PastLimit(f"the command is nested more than {MAX_DEPTH} deep")

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
