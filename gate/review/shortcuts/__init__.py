"""Finds green that was faked outside the tests."""
