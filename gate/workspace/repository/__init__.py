"""Reads a git repository: its commits, and how they differ from the files."""
