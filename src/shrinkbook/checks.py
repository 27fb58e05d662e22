"""Turn what users pass into float64 arrays, or say exactly what is wrong with it."""

import numbers
import sys
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

if TYPE_CHECKING:
    from dask.array import Array as DaskArray
    from typing_extensions import TypeIs

Array: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = "NDArray[Any] | sparse.csr_array | DaskArray"
Names: TypeAlias = Sequence[Hashable] | None

EPS = float(np.finfo(np.float64).eps)
ROUNDING = 10 * EPS  # variation below this share of a value's size is not data


def is_a(data: object, module: str, *kinds: str) -> bool:
    """`isinstance`, without importing a package that the user never loaded."""
    loaded = sys.modules.get(module)
    return bool(loaded) and isinstance(data, tuple(getattr(loaded, k) for k in kinds))


def is_sparse(data: object) -> TypeGuard[sparse.csr_array]:
    return sparse.issparse(data)


def is_dask(data: object) -> "TypeIs[DaskArray]":
    return is_a(data, "dask.array", "Array")


def is_pandas(data: object) -> bool:
    return is_a(data, "pandas", "DataFrame", "Series")


def column_names(data: Any) -> tuple[Hashable, ...] | None:
    """The column names of a pandas, Polars, Arrow or Dask table; otherwise None."""
    for attribute in "column_names", "columns":  # Arrow's `columns` are the values
        if hasattr(type(data), attribute) and len(getattr(data, "shape", ())) == 2:
            return tuple(getattr(data, attribute))
    return None


def as_matrix(data: Any, name: str) -> Matrix:
    """`data` as a non-empty float64 matrix: NumPy, CSR or Dask, as it came.

    The result may share memory with `data`, so never write to it. Its entries are
    not read: call `require_finite` for that.
    """
    matrix = as_floats(data, name)
    if 0 in matrix.shape:
        raise ValueError(
            f"{name} is empty (shape {matrix.shape}). "
            "It needs at least one row and one column."
        )
    if matrix.ndim != 2:
        column, row = "reshape(-1, 1)", "reshape(1, -1)"
        if is_pandas(data):
            column, row = "to_frame()", "to_frame().T"
        raise ValueError(
            f"{name} must have 2 dimensions, rows and columns, but has shape "
            f"{matrix.shape}. Use {column} for one column, {row} for one row."
        )
    return matrix


def as_floats(data: Any, name: str) -> Matrix:
    """`data` with float64 entries; whatever marks a missing value becomes NaN."""
    if type(data) is np.ndarray and data.dtype == np.float64:
        return data
    if is_a(data, "dask.dataframe", "DataFrame", "Series"):
        data = data.astype(np.float64).to_dask_array(lengths=True)
    if is_dask(data):
        _require_real(data.dtype, name)
        floats = unmasked(data.astype(np.float64))
        return floats.compute_chunk_sizes() if np.isnan(data.size) else floats
    if is_sparse(data):
        _require_real(data.dtype, name)
        floats = sparse.csr_array(data.astype(np.float64, copy=False))
        if not floats.has_canonical_format:  # SciPy would later mend it in place
            floats = floats.copy()
            floats.sum_duplicates()
        return floats
    values = _as_numpy(data, name)
    _require_real(values.dtype, name)
    try:
        return values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        index = next(i for i, cell in np.ndenumerate(values) if not _is_number(cell))
        raise ValueError(
            f"{name} holds {str(values[index])[:40]!r}"
            f"{_place(index, column_names(data))}, which is not a number. "
            "Pass numbers only: convert text, or leave it out."
        ) from None


def dense(matrix: Matrix) -> Array:
    return matrix.toarray() if is_sparse(matrix) else np.asarray(matrix)


def unmasked(data: Any) -> Any:
    """`data` with NaN wherever a mask hides an entry, which `np.asarray` would show."""
    if is_dask(data):
        return data.map_blocks(unmasked, meta=np.empty((0,) * data.ndim, data.dtype))
    if is_a(data, "pyarrow", "ChunkedArray"):  # its null categories are masked too
        return data.combine_chunks()
    if is_a(data, "polars", "LazyFrame"):
        raise ValueError("This is a Polars LazyFrame. Call its collect() first.")
    if dates := _date_columns(data):
        raise ValueError(
            f"Column {dates[0]} holds dates or times, which have no unit as numbers. "
            "Convert it, for instance to days, or leave it out."
        )
    if is_a(data, "pyarrow", "Table"):
        for j, field in enumerate(data.schema):
            if is_a(field.type, "pyarrow", "DictionaryType"):
                data = data.set_column(
                    j, field.name, data[j].cast(field.type.value_type)
                )
    if not np.ma.isMaskedArray(data):
        return data
    values = data.data if data.dtype.kind == "f" else data.data.astype(object)
    return np.where(data.mask, np.nan, values) if data.mask.any() else data.data


def _date_columns(data: Any) -> list[str]:
    """Beside numbers, Polars would turn these into days or microseconds unasked."""
    if is_a(data, "polars", "DataFrame"):
        return [name for name, dtype in data.schema.items() if dtype.is_temporal()]
    if is_a(data, "pyarrow", "Table"):
        is_temporal = sys.modules["pyarrow"].types.is_temporal
        return [field.name for field in data.schema if is_temporal(field.type)]
    return []


def _as_numpy(data: Any, name: str) -> NDArray[Any]:
    if is_pandas(data):
        kinds = {
            dtype.kind for dtype in (data.dtypes if data.ndim == 2 else [data.dtype])
        }
        dtype = np.float64 if kinds <= set("biuf") else object
        return data.to_numpy(dtype=dtype, na_value=np.nan)
    data = unmasked(data)
    try:
        return np.asarray(data)
    except ValueError:
        raise ValueError(
            f"The rows of {name} differ in length. Give every row the same length."
        ) from None


def _require_real(dtype: np.dtype[Any], name: str) -> None:
    if dtype.kind in "cmMV":
        raise ValueError(f"{name} has type {dtype}. Convert it to real numbers.")


def _is_number(cell: Any) -> bool:
    try:
        float(np.nan if cell is None else cell)
    except (TypeError, ValueError):
        return False
    return True


def _place(index: Sequence[int], columns: Names) -> str:
    if len(index) == 0:
        return ""
    if len(index) == 1:
        return f" in row {index[0] + 1}"
    row, column = index[:2]
    label = f"{columns[column]} (number {column + 1})" if columns else column + 1
    return f" in row {row + 1}, column {label}"


def require_finite(values: Matrix, name: str, columns: Names = None) -> None:
    """Raise a ValueError that names the first NaN or infinity, if there is one."""
    with np.errstate(all="ignore"):
        if np.isfinite(values.sum()):  # one pass and no copy, in the usual case
            return
    if is_sparse(values):
        entries = values.tocoo()
        bad = np.flatnonzero(~np.isfinite(entries.data))
        if bad.size == 0:
            return
        index = tuple(axis[bad[0]] for axis in entries.coords)
    else:
        is_bad = ~np.isfinite(values)
        index = np.unravel_index(int(is_bad.argmax()), values.shape)
        if not is_bad[index]:
            return
    what = "a missing value (NaN)" if np.isnan(values[index]) else "an infinite value"
    raise ValueError(
        f"{name} has {what}{_place(index, columns)}. Fill it in, or drop that row."
    )


def finite(factors: tuple[Array, ...]) -> tuple[Array, ...]:
    """Refuse a failed decomposition, which some platforms quietly fill with NaN."""
    if not np.isfinite(sum(factor.sum() for factor in factors)):
        raise np.linalg.LinAlgError("LAPACK's decomposition is not finite.")
    return factors


def whole_number(value: Any, name: str, low: int, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`, both included."""
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not is_whole or value < low or (high is not None and value > high):
        span = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)


def non_negative(values: Any, name: str) -> Array:
    """`values` as a new float64 array of finite numbers, each 0 or more."""
    floats = as_floats(values, name)
    array = floats.toarray() if is_sparse(floats) else np.array(floats)
    is_valid = (array >= 0) & (array < np.inf)
    if not is_valid.all():
        first = int(is_valid.argmin())
        place = f" (entry {first + 1})" if array.ndim else ""
        found = None if values is None else array.flat[first]
        raise ValueError(
            f"{name} must be finite and not negative, but is {found}{place}."
        )
    return array


def one_non_negative(value: Any, name: str) -> float:
    """`value` as a single finite number, 0 or more."""
    if isinstance(value, int | float) and 0 <= value <= sys.float_info.max:
        return float(value)
    array = non_negative(value, name)
    if array.ndim:
        raise ValueError(f"{name} must be one number, but has shape {array.shape}.")
    return float(array)


def require_switches(**switches: Any) -> None:
    """Refuse an option, such as ``intercept=intercept``, that is not True or False."""
    for name, value in switches.items():
        if np.ndim(value) or value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}.")
