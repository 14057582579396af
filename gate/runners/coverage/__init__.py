"""How the lines of each language are recorded. Its module, if its row `records_lines`, has:

    excluded_lines(path, files)       what the project's coverage settings leave out; None for all
    record(plan, watched, root, files)    the plan, with a recorder for these files
    read(left, watched, files)        a `Recording`, from the files that the recorder left
    choose(plan, tests, root)         the plan, so that little but these tests runs

With `interpreters` in its row, it also has `PATH_VARIABLE`, which brings the recorder into a
process, and `program_of(args)`, which says what such a process is asked to run.
"""
