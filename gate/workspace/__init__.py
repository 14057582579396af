"""I/O: the files of a project, git, processes and gate's stored state."""
