"""gate's hooks in a client's settings: how they are read, written and guarded."""
