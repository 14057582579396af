"""Finds code that bends the test run itself, or that reaches tests which it does not mention.

`search.py` runs the searches. Those of `exits.py`, `assertions.py` and `equality.py` hold for every
language, in tests and in source alike. A language may add a module of its name, with a function
`findings(file)` for its own hooks, patches and module names.
"""
