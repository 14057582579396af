"""Follows the statements in the order that the shell would run them."""
