"""Wires the engine to the workspace, for every command that needs a verdict."""
