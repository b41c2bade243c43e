"""File access with atomic replacement, and with I/O errors converted to InputError."""

import io
import os
import shutil
import sys
import time
import traceback
from collections.abc import Buffer, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from id3desk.common.errors import InputError

PathLike = str | os.PathLike[str]

_STAGING_FILE_PATTERN = f".{'[0-9a-f]' * 12}.saving"
_STALE_AFTER_SECONDS = 600  # a staging file in use exists only while it is copied and synced
_LOCK_RETRY_DELAYS_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


@contextmanager
def open_for_reading(path: PathLike) -> Iterator[BinaryIO]:
    """Open `path` in binary mode. An OSError in the block is raised as InputError."""
    try:
        with Path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(
            f"“{path}” could not be opened: {error.strerror or error}. "
            "Check the name, and that you are allowed to read it."
        ) from error


@contextmanager
def write_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a temporary binary file that replaces `path` once it is complete and synced.

    The file has no name while it is written, so a killed process leaves nothing behind. An OSError
    is raised as InputError, and `path` is then unchanged.
    """
    destination = Path(path).resolve()
    staging_path = destination.parent / f".{os.urandom(6).hex()}.saving"
    try:
        if destination.exists() and not destination.is_file():
            raise OSError("it is not a regular file")
        if destination.exists() and not os.access(destination, os.W_OK):
            raise PermissionError("the file is read-only")
        _remove_stale_staging_files(destination.parent)
        with _open_anonymous_file(destination.parent) as anonymous_file:
            raw_file = _DeferredErrorFile(anonymous_file.fileno(), "r+", closefd=False)
            with io.BufferedRandom(raw_file) as file:
                try:
                    yield file
                except BaseException as error:
                    _release_frames(error)
                    raise
            if raw_file.write_error:
                raise raw_file.write_error
            _persist_staging_file(anonymous_file, staging_path, destination)
        _replace_when_unlocked(staging_path, destination)
    except OSError as error:
        raise InputError(
            f"“{destination.name}” could not be saved: {error.strerror or error}. "
            "Any earlier file of that name is unchanged. Try another folder or drive."
        ) from error
    finally:
        with suppress(OSError):
            staging_path.unlink()


def _replace_when_unlocked(staging_path: Path, destination: Path) -> None:
    """Rename `staging_path` to `destination`. Raises InputError if that stays locked.

    Windows refuses while another process has either file open. Antivirus and sync software hold a
    file briefly; a spreadsheet program holds it until the user closes it.
    """
    for delay_seconds in (*_LOCK_RETRY_DELAYS_SECONDS, 0):
        try:
            staging_path.replace(destination)
        except PermissionError:
            if sys.platform != "win32":
                raise
            time.sleep(delay_seconds)
        else:
            return
    raise InputError(
        f"“{destination.name}” could not be saved, and is unchanged. It seems to be open in "
        "another program, such as Excel. Close it there and try again, or use another name."
    )


class _DeferredErrorFile(io.FileIO):
    """Records the first write error instead of raising it, and discards later writes.

    Archive writers wrap an OSError in their own exception and write again in their finalizers.
    """

    write_error: OSError | None = None

    def write(self, data: Buffer, /) -> int:
        if self.write_error is None:
            try:
                return super().write(data)
            except OSError as error:
                self.write_error = error
        size = memoryview(data).nbytes
        self.seek(size, os.SEEK_CUR)  # keeps the writer's offsets consistent
        return size


def _release_frames(error: BaseException | None) -> None:
    """Finalize the archive writers that tracebacks hold, while their file is still open."""
    while error is not None:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


def _open_anonymous_file(directory: Path) -> BinaryIO:
    """Return an unnamed file. On Linux, it can be linked into `directory` without a copy."""
    if flag := getattr(os, "O_TMPFILE", 0):
        with suppress(OSError):  # not every file system supports it
            return os.fdopen(os.open(directory, flag | os.O_RDWR, 0o666), "r+b", buffering=0)
    return TemporaryFile(dir=directory, buffering=0)


def _persist_staging_file(anonymous_file: BinaryIO, staging_path: Path, destination: Path) -> None:
    """Sync `anonymous_file` to disk as `staging_path`, with the permissions of `destination`."""
    if hasattr(os, "O_TMPFILE"):
        with suppress(OSError):
            descriptor_path = f"/proc/self/fd/{anonymous_file.fileno()}"
            if destination.exists():
                shutil.copymode(destination, descriptor_path)  # a private file stays private
            os.fsync(anonymous_file.fileno())
            os.link(descriptor_path, staging_path, follow_symlinks=True)
            return
    with staging_path.open("xb") as file:
        if destination.exists():
            shutil.copymode(destination, staging_path)
        anonymous_file.seek(0)
        shutil.copyfileobj(anonymous_file, file)
        file.flush()
        os.fsync(file.fileno())


def _remove_stale_staging_files(directory: Path) -> None:
    """Delete files left by a process killed between `_persist_staging_file` and the rename."""
    for staging_path in directory.glob(_STAGING_FILE_PATTERN):
        with suppress(OSError):
            if time.time() - staging_path.stat().st_mtime > _STALE_AFTER_SECONDS:
                staging_path.unlink()
