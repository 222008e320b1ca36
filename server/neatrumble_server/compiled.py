"""How kernels are compiled and cached, and the records that they work on."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, Self, TypeVar, cast, overload

import numba
import numpy as np
from numba.core.caching import UserProvidedCacheLocator
from numpy.typing import NDArray
from platformdirs import user_cache_path

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Short = Annotated[int, "16 bits, unsigned"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Row = TypeVar("_Row", bound="Record")
_Row_co = TypeVar("_Row_co", covariant=True)
_FIELD_TYPES = {float: "<f8", int: "<i8", bool: "?", Short: "<u2"}
_OWN_IMPORT = re.compile(rb"^from (neatrumble_\w+\.[\w.]+) import", re.MULTILINE)


class Record:
    """Subclasses declare the fields of a NumPy record, which mypy then checks inside kernels."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        inherited = cls.dtype.names or () if hasattr(cls, "dtype") else ()
        fields = [(name, cls.dtype[name]) for name in inherited]
        for name, kind in cls.__annotations__.items():
            if hasattr(np.record, name):
                raise TypeError(f"outside kernels, NumPy's own .{name} would hide this field")
            fields.append((name, np.dtype(_FIELD_TYPES[kind])))
        cls.dtype = np.dtype((np.record, np.dtype(fields, align=True)))


class Table(Protocol[_Row_co]):
    """An array of records: `ships[i].shield` is one value and `ships["shield"]` a column."""

    @overload
    def __getitem__(self, index: int | np.integer[Any], /) -> _Row_co: ...
    @overload
    def __getitem__(self, index: str, /) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any], /) -> Self: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Row_co]: ...
    def copy(self) -> Self: ...
    def tobytes(self) -> bytes: ...


def table(row: type[_Row], length: int) -> Table[_Row]:
    return cast(Table[_Row], np.zeros(length, row.dtype))


def _sources(path: Path, found: dict[Path, bytes]) -> dict[Path, bytes]:
    found[path] = path.read_bytes()
    for module in _OWN_IMPORT.findall(found[path]):
        imported = Path(sys.modules[module.decode()].__file__ or "")
        if imported not in found:
            _sources(imported, found)
    return found


@cache
def _fingerprint(path: str) -> str:
    text = b"".join(_sources(Path(path), {}).values()) + repr(numba.config.BOUNDSCHECK).encode()
    return hashlib.sha256(text).hexdigest()[:16]


class SourceLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Names a kernel's cache folder by its file and all that the file imports from this project.

    Numba looks only at the kernel's own file, and would run stale code after a callee changed.
    """

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return _fingerprint(py_file)


@cache
def _cache_folder() -> str:
    """Return a folder for compiled code, or "" if it cannot be written."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("neatrumble") / "kernels")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return ""
    return str(folder) if os.access(folder, os.W_OK) else ""


def _cached(function: _Function, **options: Any) -> _Function:
    config = numba.config
    before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = _cache_folder(), f"{__name__}.SourceLocator"
    try:
        compiler = numba.njit(
            cache=bool(_cache_folder()), error_model="numpy", no_cfunc_wrapper=True, **options
        )
        return cast(_Function, compiler(function))
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It may allocate arrays."""
    return _cached(function, nogil=True)


def lean_kernel(function: _Function) -> _Function:
    """Compile a function that Python calls and that allocates nothing.

    Numba then counts no references, which would otherwise cost more than the physics.
    """
    return _cached(function, nogil=True, _nrt=False)


def inner(function: _Function) -> _Function:
    """Compile a function that only kernels can call, and that allocates nothing."""
    compiled = numba.extending.register_jitable(
        error_model="numpy", no_cfunc_wrapper=True, _nrt=False, forceinline=True
    )
    return cast(_Function, compiled(function))
