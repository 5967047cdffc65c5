"""Run reccli's entry point in a fork of a process that has imported it already.

A new interpreter spends most of a short command on imports. A fork has its own folder, environment, standard streams
and exit status all the same. This module imports no test library, because the fork server loads it.
"""

import multiprocessing
import os
import pkgutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import reccli
from reccli.cli.main import main

IS_AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()

_TIMEOUT_SECONDS = 120
_SLOW_IMPORTS = [
    *("deepdiff", "jsonpath_ng.ext.parser", "rapidfuzz.distance", "regex", "pathspec"),
    *("tomllib", "tomlkit", "brotli", "zstandard", "email.policy", "concurrent.futures.process"),
    *("jsonschema", "httpcore", "yaml", "rich.progress", "uvicorn.protocols.http.h11_impl", "uvicorn.lifespan.off"),
]


def _product_modules():
    names = [module.name for module in pkgutil.walk_packages(reccli.__path__, "reccli.")]
    return [name for name in names if ".probe." not in name]  # the probe hooks into any process that imports it


def start_server():
    """Start the fork server from the checkout, which is where it can import this module."""
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload([__name__, *_product_modules(), *_SLOW_IMPORTS, "tests.warm_up"])
    forkserver.ensure_running()


def run(arguments, **options):
    """Return the command's exit status, standard output and standard error."""
    with started(arguments, **options) as (process, out, err):
        process.join(_TIMEOUT_SECONDS)
        if process.is_alive():
            raise TimeoutError(f"reccli {' '.join(arguments)}")
        return process.exitcode, out.read_bytes(), err.read_bytes()


@contextmanager
def started(arguments, *, stdin, environment, folder, merged=False):
    """Yield the command's process, and the files that get its standard output and standard error, `merged` or not."""
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "out" if merged else "err")]
        for path, content in zip(streams, (stdin, b"", b""), strict=True):
            path.write_bytes(content)
        context = multiprocessing.get_context("forkserver")
        process = context.Process(target=_run_main, args=(arguments, environment, folder, streams))
        process.start()
        try:
            yield process, *streams[1:]
        finally:
            if process.is_alive():
                process.kill()


def _run_main(arguments, environment, folder, streams):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.stdin = _redirect(0, streams[0], "r")
    sys.stdout = _redirect(1, streams[1], "a")
    sys.stderr = _redirect(2, streams[2], "a")
    sys.argv = ["reccli", *arguments]
    main()


def _redirect(descriptor, path, mode):
    with open(path, mode) as file:
        os.dup2(file.fileno(), descriptor)
    return open(descriptor, mode, encoding="utf-8", closefd=False)
