"""The neutral tree: how a grammar is read into it, shown, and worked out without running it."""
