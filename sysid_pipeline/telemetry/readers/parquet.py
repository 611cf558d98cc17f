"""Parquet: one file, or a folder with a table for each."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sysid_pipeline.telemetry.limits import MAX_COLUMNS, MAX_NESTING, check_expansion, check_size
from sysid_pipeline.telemetry.log import Field, Log, Table
from sysid_pipeline.telemetry.readers import Request, files_in


def read(path: Path, request: Request) -> Log:
    """A table for the file, or for each Parquet file in a folder."""
    files = [file for file in files_in(path, (".parquet", ".pq")) if path.is_file() or request.wants(file.name)]
    return Log(
        path, "Parquet", {file.name: Table(file.name, to_fields(read_numbers(file)) | _texts(file)) for file in files}
    )


def _numeric(kind: Any, depth: int = 0) -> bool:
    """False for anything that holds bytes, such as embedded images."""
    if pa.types.is_struct(kind):
        return depth < MAX_NESTING and all(_numeric(each.type, depth + 1) for each in kind)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        kind = kind.value_type
    return any(
        test(kind) for test in (pa.types.is_floating, pa.types.is_integer, pa.types.is_timestamp, pa.types.is_duration)
    )


def _texts(path: Path) -> dict[str, Field]:
    """The columns of a few texts, which may say what each row is of."""
    kinds = (pa.types.is_string, pa.types.is_large_string, pa.types.is_dictionary)
    names = [each.name for each in pq.read_schema(path) if any(test(each.type) for test in kinds)]
    table = pq.read_table(path, columns=names, read_dictionary=names).unify_dictionaries()
    return {
        name: Field(
            column.indices.to_numpy(zero_copy_only=False).astype(float)[:, None],
            problem="it holds text",
            texts=tuple(map(str, column.dictionary.to_pylist())),
        )
        for name in names
        if len((column := table[name].combine_chunks()).dictionary) <= MAX_COLUMNS
    }


def read_numbers(path: Path, filters: Any = None) -> Any:
    """The numeric columns, as an Arrow table."""
    metadata = pq.read_metadata(path)
    check_size(path, "the number of columns", metadata.num_columns, MAX_COLUMNS)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
    check_expansion(path, 8 * values)
    columns = [each.name for each in pq.read_schema(path) if _numeric(each.type)]
    return pq.read_table(path, columns=columns, filters=filters, page_checksum_verification=True)


def to_fields(table: Any) -> dict[str, Field]:
    """An Arrow table's columns as fields."""
    while any(pa.types.is_struct(each.type) for each in table.schema):
        table = table.flatten()
    return {name: _field(table[name].combine_chunks()) for name in table.column_names}


def _field(column: Any) -> Field:
    if pa.types.is_timestamp(column.type) or pa.types.is_duration(column.type):
        return Field(column.cast(pa.int64()).to_numpy(zero_copy_only=False)[:, None], unit=column.type.unit)
    if not pa.types.is_nested(column.type):
        values = column.to_numpy(zero_copy_only=False)
        return Field(values.astype(np.int64 if values.dtype.kind in "iu" else float)[:, None])
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    values = np.full((len(column), max(lengths.max(initial=0), 1)), np.nan)
    if not np.isin(lengths, (0, values.shape[1])).all():
        return Field(values[:, :1], problem="its lists differ in length from row to row")
    values[lengths > 0] = column.flatten().to_numpy(zero_copy_only=False).reshape(-1, values.shape[1])
    return Field(values)
