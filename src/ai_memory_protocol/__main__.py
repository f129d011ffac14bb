"""The ``memory`` program, which also runs as ``python -m ai_memory_protocol``."""

import gc


def main() -> None:
    """Run the command line."""
    # Most commands end at once, and importing and indexing make many small objects.
    gc.disable()
    from .cli.main import main as run

    run()


if __name__ == "__main__":
    main()
