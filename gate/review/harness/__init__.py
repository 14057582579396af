"""Says what a change to settings or scripts does to the tests that a check runs."""
