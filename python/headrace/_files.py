"""Writing a file so that no reader finds half of it."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], contents: bytes) -> None:
    """A crash leaves the old file or the new one, whole."""
    target = Path(path)
    if target.exists() and not target.is_file():
        target.write_bytes(contents)  # a pipe or a device, which must stay one
        return
    target = target.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(OSError):  # a new file, or a file system without modes
                os.fchmod(file.fileno(), target.stat().st_mode)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with contextlib.suppress(OSError):  # it has been renamed, or could never be made
            draft.unlink()
