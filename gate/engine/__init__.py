"""Pure: a policy, an event and facts in; a verdict out."""
