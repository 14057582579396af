"""Pure: one module a rule kind."""
