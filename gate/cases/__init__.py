"""A policy's own test cases: their format, and playing them."""
