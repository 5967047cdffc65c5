"""The entry point of `reccli-textconv FILE`, git's diff driver.

Git starts it twice per file, so it imports neither Typer nor rich.
"""

import gc
import os
import sys

USAGE = """\
usage: reccli-textconv FILE

Prints a recording as stable plain text, and any other file as it is. To use it in git:

  git config diff.reccli.textconv reccli-textconv
  echo '**/recordings/*.json diff=reccli' >> .gitattributes
"""


def convert(data: bytes) -> bytes:
    from reccli.diff import textconv_view
    from reccli.recording import reading

    try:
        return textconv_view.text(reading.read("", data, named=False)).encode() or data
    except Exception:  # any failure here would be fatal to `git diff`, and the raw file is always true
        return data


def main() -> None:
    gc.disable()  # the process lives for one file
    if len(sys.argv) != 2 or sys.argv[1] in ("-h", "--help"):
        asked = len(sys.argv) == 2
        (sys.stdout if asked else sys.stderr).write(USAGE)
        sys.exit(0 if asked else 2)
    try:
        with open(sys.stdin.fileno() if sys.argv[1] == "-" else sys.argv[1], "rb") as file:
            sys.stdout.buffer.write(convert(file.read()))
        sys.stdout.flush()
        os._exit(0)  # a tenth of the time would go into taking apart all that was imported
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OSError, MemoryError) as error:
        sys.stderr.write(f"reccli-textconv: {error}\n")
