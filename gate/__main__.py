"""The entry point. `gate hook` is dispatched before any argument parser loads."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from gate.commands.hook import serve

        return serve(arguments[1:])
    from gate.cli import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
