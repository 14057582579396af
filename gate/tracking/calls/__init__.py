"""Works out what one tool call can do, and keeps a record of what it did."""
