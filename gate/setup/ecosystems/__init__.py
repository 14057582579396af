"""How each language's packages start their tests, and how they depend on each other.

`general.py` serves any language. One that differs has a module of its name, with an `ECOSYSTEM`.
"""
