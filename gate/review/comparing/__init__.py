"""Compares two versions of the tests. Nothing here depends on a language."""
