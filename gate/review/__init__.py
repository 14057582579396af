"""Says what a set of changes does to the tests, to their harness, and to what green means."""
