"""Data that are not in memory: Parquet files and polars' lazy frames."""

import glob
import os
from collections.abc import Iterator
from typing import Any

from nearfit._core import DataError
from nearfit._frames import columns_named, look_up, offers, refuse_lazy

BATCH_ROWS = 2**17
BUFFER_BYTES = 2**20


class Parquet:
    """A file, a folder of them in Hive's layout or none, or a pattern with wildcards."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        try:
            import pyarrow.dataset
        except ImportError as error:
            raise ImportError("data= needs pyarrow to read Parquet: pip install pyarrow") from error
        path = os.path.abspath(os.path.expanduser(path))
        found = path if os.path.exists(path) else sorted(glob.glob(path, recursive=True))
        if not found:
            raise FileNotFoundError(f"data is the path {path!r}, but there is no such file")
        try:
            self._files = pyarrow.dataset.dataset(found, format="parquet", partitioning="hive")
        except pyarrow.ArrowInvalid as error:
            raise DataError(f"data is a path, so it must be Parquet: {error}") from None
        self.labels = dict.fromkeys(self._files.schema.names)

    def head(self, names: list[str], rows: int) -> Any:
        """The first rows of these columns."""
        import pyarrow

        batches = []
        for batch in self.batches(names):
            batches.append(batch[:rows])
            if (rows := rows - len(batch)) <= 0:
                break
        return pyarrow.Table.from_batches(batches, self._schema(names))

    def first_present(self, name: str) -> Any:
        """A frame of that column's first value that is not null."""
        present = (batch.drop_null()[:1] for batch in self.batches([name]))
        return next(filter(len, present), self._schema([name]).empty_table())

    def read(self, names: list[str]) -> Any:
        """These columns whole."""
        return self._files.to_table(names)

    def batches(self, names: list[str]) -> Iterator[Any]:
        """These columns in pieces, in order. A data set's own scan would hold whole row groups."""
        import pyarrow.dataset
        import pyarrow.parquet

        schema = self._schema(names)
        for part in self._files.get_fragments():
            in_path = pyarrow.dataset.get_partition_keys(part.partition_expression)
            reading = {"buffer_size": BUFFER_BYTES, "pre_buffer": False}
            with pyarrow.parquet.ParquetFile(part.path, **reading) as file:
                for batch in file.iter_batches(BATCH_ROWS, columns=names):
                    columns = [
                        batch[name].cast(kind)
                        if name in batch.schema.names
                        else pyarrow.repeat(pyarrow.scalar(in_path.get(name), kind), len(batch))
                        for name, kind in zip(names, schema.types, strict=True)
                    ]
                    yield pyarrow.record_batch(columns, schema=schema)

    def _schema(self, names: list[str]) -> Any:
        return self._files.schema.empty_table().select(names).schema


class LazyFrame:
    """A polars query, with the same methods."""

    def __init__(self, query: Any) -> None:
        self._query = query
        self.labels = dict.fromkeys(query.collect_schema().names())

    def head(self, names: list[str], rows: int) -> Any:
        return self._query.select(names).head(rows).collect(engine="streaming")

    def first_present(self, name: str) -> Any:
        return self._query.select(name).drop_nulls().head(1).collect(engine="streaming")

    def read(self, names: list[str]) -> Any:
        return self._query.select(names).collect()

    def batches(self, names: list[str]) -> Iterator[Any]:
        yield from self._query.select(names).collect_batches(chunk_size=BATCH_ROWS)


Source = Parquet | LazyFrame


def source_of(data: Any) -> Source | None:
    """None if the data are in memory."""
    kind: type = type(data)
    if isinstance(data, str) or offers(kind, "__fspath__"):
        return Parquet(data)
    return LazyFrame(data) if offers(kind, "collect_batches") else None


def needed(source: Source, arguments: dict[str, Any]) -> list[str]:
    """The columns that a call names, each of which must be there."""
    names = columns_named(arguments, source.labels)
    for name in names:
        look_up(source.labels, name)
    return names


def in_memory(data: Any, arguments: dict[str, Any]) -> Any:
    """The data, or of a source the columns that a call names."""
    if source := source_of(data):
        return source.read(needed(source, arguments))
    refuse_lazy(data, "data")
    return data
