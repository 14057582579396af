"""Reads the commands in Makefiles, package scripts, tox, nox and CI files, and follows them."""
