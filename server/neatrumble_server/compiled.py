"""How kernels are compiled and cached, and the records that they work on."""

import ast
import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, Self, TypeVar, cast, overload

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile, UserProvidedCacheLocator
from numba.core.serialize import dumps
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
_OWN_PACKAGES = "neatrumble_"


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
    def tolist(self) -> list[tuple[Any, ...]]: ...
    def tobytes(self) -> bytes: ...


def table(row: type[_Row], length: int) -> Table[_Row]:
    return cast(Table[_Row], np.zeros(length, row.dtype))


@cache
def _file_of(module: str) -> Path | None:
    """The file of one of this project's modules, found without running it or its packages."""
    top, *parts = module.split(".")
    spec = find_spec(top) if top.startswith(_OWN_PACKAGES) else None
    if spec is None or spec.origin is None:
        return None
    place = Path(spec.origin).parent.joinpath(*parts)
    return next(filter(Path.is_file, (place / "__init__.py", place.with_suffix(".py"))), None)


def _outside_expressions(node: ast.AST) -> Iterator[ast.AST]:
    """Expressions hold no imports, and walking them would slow every start."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _outside_expressions(child)


@cache
def _imported_by(path: Path) -> list[Path]:
    folders = (folder.name for folder in path.parents if (folder / "__init__.py").is_file())
    package = ".".join(reversed(list(folders)))
    modules: list[str] = []
    for node in _outside_expressions(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:  # `import a.b` gives a name to `a` too
                modules += accumulate(alias.name.split("."), "{}.{}".format)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            modules += (source, *(f"{source}.{alias.name}" for alias in node.names))
    return list(filter(None, map(_file_of, modules)))


def _sources(path: Path, found: dict[Path, bytes]) -> dict[Path, bytes]:
    found[path] = path.read_bytes()
    for imported in _imported_by(path):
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


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Keeps a checksum with the machine code, which would otherwise be run however damaged."""

    def save(self, key: object, data: object) -> None:
        packed = dumps((key, data))
        super().save(key, (zlib.crc32(packed), packed))

    def load(self, key: object) -> object:
        if (entry := super().load(key)) is None:
            return None
        checksum, packed = entry
        if zlib.crc32(packed) != checksum:
            return None
        stored_key, data = pickle.loads(packed)
        return data if stored_key == key else None


class _DisposableCache(FunctionCache):  # type: ignore[misc]
    """A cache that is damaged, or cannot be written, costs a compilation and nothing else."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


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
    compiled = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if folder := _cache_folder():
        config = numba.config
        before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = folder, f"{__name__}.SourceLocator"
        try:
            compiled._cache = _DisposableCache(function)
        except RuntimeError:  # numba could not make this kernel's own folder
            pass
        finally:
            config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before
    return cast(_Function, compiled)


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


def vectorised(function: _Function) -> _Function:
    """As `inner`, for a sum whose terms may be added in whichever order the processor likes."""
    compiled = numba.extending.register_jitable(
        no_cfunc_wrapper=True, _nrt=False, forceinline=True, fastmath={"reassoc", "contract"}
    )
    return cast(_Function, compiled(function))
