"""What each program does with its arguments, and to files."""
