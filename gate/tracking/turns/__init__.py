"""Works out what a conversation's turn did to each tree."""
