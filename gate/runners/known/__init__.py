"""One module for each row of `runners/table.py`, whose docstring says what a module has."""
