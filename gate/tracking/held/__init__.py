"""Judges the changes that a ledger holds, and settles, approves or undoes them."""
