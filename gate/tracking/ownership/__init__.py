"""Finds what has changed in a tree, and whose change it is: an agent's, the user's or git's."""
