"""Sets gate up in a project, takes it out again, and checks that it is wired in."""
