"""Gives this process a /tmp of its own. Linux only, and it needs root."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

TMP = Path("/tmp")
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000


def enter_private_tmp(hidden: str) -> None:
    """Makes new entries of /tmp invisible to other processes, and gone when this one ends.

    Existing entries stay reachable, except the hidden one, because the checkout, the interpreter
    or a jar may be among them. Only threads and processes started later share the new view.
    """
    os.unshare(os.CLONE_NEWNS)
    _mount("none", Path("/"), flags=MS_REC | MS_PRIVATE)
    descriptor = os.open(TMP, os.O_RDONLY | os.O_DIRECTORY)
    try:
        _mount("tmpfs", TMP, filesystem="tmpfs")
        for entry in Path(f"/proc/self/fd/{descriptor}").iterdir():
            if entry.name != hidden:
                with suppress(FileNotFoundError):  # Its owner has just removed it.
                    _expose(entry, TMP / entry.name)
    finally:
        os.close(descriptor)


def _expose(original: Path, view: Path) -> None:
    if original.is_symlink():
        view.symlink_to(original.readlink())
    elif original.is_dir():
        view.mkdir()
        _mount(str(original), view, flags=MS_BIND | MS_REC)
    elif original.is_file():
        view.touch()
        _mount(str(original), view, flags=MS_BIND)


def _mount(source: str, target: Path, filesystem: str = "", flags: int = 0) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    names = (os.fsencode(name) for name in (source, target, filesystem))
    if libc.mount(*names, ctypes.c_ulong(flags), None) != 0:
        error = ctypes.get_errno()
        raise OSError(error, os.strerror(error), str(target))
