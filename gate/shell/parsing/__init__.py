"""Turns a command line's text into statements and words."""
