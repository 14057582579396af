"""Finds the checks that a project already has, in its CI and its tasks. Nothing here runs one."""
