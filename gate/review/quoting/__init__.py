"""Puts the user's own source in the place of what the analysers have traced.

An analyser compares values with their variables filled in, and those stand in no file. It leaves
leads to the lines that they came from. `sources.py` follows the leads, `pieces.py` reads the
statement at a line, `narrowing.py` cuts two statements down to what differs, and `spans.py` adds
what a reader needs around that.
"""
