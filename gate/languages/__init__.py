"""Says what each language's source, tests, skips, mocks and assertions look like."""
