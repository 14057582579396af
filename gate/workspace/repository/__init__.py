"""Reads a git repository: its checkouts, its commits, and how they differ from the files."""
