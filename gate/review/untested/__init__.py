"""Reads a change for what a test should run: its statements, its new tests and its stubs."""
