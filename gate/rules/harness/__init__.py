"""Whatever decides which of the protected tests run, and how they are judged."""
