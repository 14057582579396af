"""Reads the settings of linters, type checkers and coverage tools, and compares them."""
