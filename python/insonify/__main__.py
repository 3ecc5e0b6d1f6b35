"""The `insonify` command, which is the program inside the package."""

import os
import subprocess
import sys

from insonify import binary_path


def main() -> None:
    command = [str(binary_path()), *sys.argv[1:]]
    if os.name == "posix":  # in place of this process, so that it gets the signals
        os.execv(command[0], command)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
