"""Pure: one module for each kind of rule, and a few that the kinds share."""
