"""Stores each conversation's turn, and works out what that turn did to each tree."""
