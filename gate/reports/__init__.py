"""Pure: a test runner's output in; its tests, its failures and a short digest out."""
