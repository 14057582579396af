"""The entry point. `gate hook` is dispatched before any argument parser loads."""

import gc
import os
import sys

from gate.workspace.system import use_utf8_file_names


def main() -> int:
    # Loading code makes many objects and no garbage, so frequent collections would find nothing.
    gc.set_threshold(100_000)
    use_utf8_file_names()
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from gate.commands.hook import serve

        serve(arguments[1:])
        os._exit(0)  # Tearing the interpreter down would add a tenth to every tool call.
    from gate.cli import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
