"""The policy: its schema, its YAML, and the compiled form that a warm hook loads."""
