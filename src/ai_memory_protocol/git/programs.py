"""Finding a program to start."""

import os


def find(name: str) -> str | None:
    """Return the full path of a program on the ``PATH``, never of one in the current folder.

    Windows, and ``shutil.which`` there, try the current folder first, which may be a stranger's
    clone. A relative entry of the ``PATH`` does the same on any system.
    """
    endings = [""]
    if os.name == "nt" and not os.path.splitext(name)[1]:
        endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").split(os.pathsep)
    for folder in os.get_exec_path():
        for ending in endings:
            path = os.path.join(folder.strip('"'), name + ending)
            if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None
