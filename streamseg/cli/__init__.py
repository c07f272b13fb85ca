"""The commands. Each imports what it needs when it runs, which keeps `--help` quick."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from streamseg.cli import analyze, demo, index, roles, search, shots
from streamseg.cli.terminal import BAD_USAGE, FAILED, plain, set_up_logging
from streamseg.errors import SettingsError, StreamsegError, without_urls

GC_ALLOCATIONS = 20_000
"""Net new objects between the garbage collector's passes."""

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # those can print local variables, and so passwords
    context_settings={"help_option_names": ["-h", "--help"]},
)
worker = typer.Typer(no_args_is_help=True, help="Run one worker role, over Redis.")

app.command()(demo.demo)
app.command()(roles.run)
app.command()(analyze.analyze)
app.command()(shots.shots)
app.command()(index.index)
app.command()(search.search)
app.command()(search.duplicates)
app.command()(roles.serve)
app.add_typer(worker, name="worker")
worker.command()(roles.stream)
worker.command()(roles.cluster)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"streamseg {version('streamseg')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Motion, tracks, shots and clusters from cameras and video files."""


def main() -> None:
    # Our arrays are small: these libraries' thread pools would cost more than they save.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    # Loading them makes a great many objects that live for ever. Searching those for cycles, again
    # and again and once more at exit, is a fifth of the time to start.
    gc.set_threshold(GC_ALLOCATIONS)
    atexit.register(gc.freeze)
    set_up_logging()
    try:
        sys.exit(app(prog_name="streamseg", standalone_mode=False))
    except typer.TyperException as error:
        # Typer's own report would quote a misplaced URL, password and all.
        message = without_urls(error.format_message())
        if message:
            _fail(f"{message.rstrip('.')}; see --help", BAD_USAGE)
        sys.exit(BAD_USAGE)  # there were no arguments, and the help has been printed
    except StreamsegError as error:
        _fail(str(error), BAD_USAGE if isinstance(error, SettingsError) else FAILED)
    except OSError as error:
        _fail(f"{error.filename or 'output'}: {str(error.strerror).lower()}", FAILED)


def _fail(message: str, code: int) -> None:
    print(f"streamseg: {plain(message)}", file=sys.stderr)
    sys.exit(code)
