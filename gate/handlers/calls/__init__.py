"""Answers the events before and after a tool call."""
