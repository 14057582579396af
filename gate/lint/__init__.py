"""Finds mistakes in a policy: its form, its meaning in this project, and its wiring."""
