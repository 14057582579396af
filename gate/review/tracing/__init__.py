"""Works out what a test would do, without running it.

Variables, constants, helpers and fixtures are filled in, and tables of cases are unrolled. So two
tests that differ only in how they are arranged have the same trace.

`cases.py` starts each test, and `recorder.py` writes down what happens. Every other module follows
one kind of node, as functions of the `Tracer` that `state.py` defines.
"""
