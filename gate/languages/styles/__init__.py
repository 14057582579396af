"""The styles of test that several languages share, so that each needs to list only its own words.

`collecting.py` goes through a file for tests that calls declare, and `classes.py` for those that
are methods. `framework.py` is the base of the languages that have such classes. `assertions.py`
tells the shapes of an assertion apart, which `classic.py`, `chains.py` and `matchers.py` read.
`vocabulary.py` says what the name in each of them claims, and `doubles.py` what is asked of a mock.
"""
