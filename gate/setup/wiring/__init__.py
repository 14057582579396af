"""Registers gate with a client, and finds what keeps the client from calling it."""
