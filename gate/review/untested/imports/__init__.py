"""Which of the project's files a file needs.

A language's module here has `needs(path, text, graph)`. It may also have `LOADERS`, the calls and
modules that load code which no import names.
"""
