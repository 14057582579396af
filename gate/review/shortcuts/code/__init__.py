"""Finds the shortcuts that show in the syntax trees of source code and tests."""
