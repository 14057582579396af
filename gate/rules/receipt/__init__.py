"""Words a turn's work for a person. The hook, `gate diff` and `gate check` share all of it.

`headline.py` says what ran, and `details.py` what one change does. `items.py` groups and orders
what is worth a look, `minor.py` counts the rest, and `layout.py` fits them to a terminal.
"""
