"""Our Parquet files: their metadata, and the checksums that keep damage from reading as data."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files.outputs import Output
from jaxfoot.files.seals import parquet_seal
from jaxfoot.files.staging import PathLike

PANDAS_ATTRS = b"PANDAS_ATTRS"
"""pandas keeps this entry in `DataFrame.attrs` and writes it out again, but drops any other."""
Facts = TypeVar("Facts", bound=msgspec.Struct)


def encode_facts(key: str, facts: msgspec.Struct) -> dict[bytes, bytes]:
    """Metadata that holds what a table's rows cannot, and that outlives editing in pandas."""
    encoded = msgspec.json.encode(facts)
    return {key.encode(): encoded, PANDAS_ATTRS: json.dumps({key: encoded.decode()}).encode()}


def decode_facts(
    metadata: Mapping[bytes, bytes] | None, key: str, form: type[Facts], newest: int, what: str
) -> Facts | None:
    """What `encode_facts` left under `key`, if anything.

    `newest` is the latest format version that `form` describes, and `what` starts a message.
    """
    metadata = metadata or {}
    try:
        encoded = metadata.get(key.encode()) or json.loads(metadata.get(PANDAS_ATTRS, "{}")).get(
            key
        )
        if encoded is None:
            return None
        require_version(what, json.loads(encoded).get("version"), newest)
        return msgspec.json.decode(encoded, type=form)
    except JaxfootError:
        raise
    except (ValueError, msgspec.DecodeError, AttributeError, TypeError) as error:
        raise JaxfootError(f"{what} has damaged metadata ({error}). Make it again.") from error


def write_parquet(
    table: pa.Table, output: Output, measured: Sequence[str] = (), arrow_schema: bool = True
) -> None:
    """Write a table with its metadata, a checksum on each page and a seal on the whole.

    `measured` names columns of continuous values, which compress better without a dictionary.
    Without `arrow_schema`, other tools read text that was dictionary-encoded as plain text.
    """
    with (
        output.writing() as scratch,
        pq.ParquetWriter(
            scratch,
            table.schema,
            compression="zstd",
            use_dictionary=[name for name in table.column_names if name not in measured],
            use_byte_stream_split=list(measured),
            store_schema=arrow_schema,
            write_page_checksum=True,
        ) as writer,
    ):
        # One row group comes back as one array for each column, with nothing to join.
        writer.write_table(table, row_group_size=2**24)
        if table.schema.metadata and not arrow_schema:
            writer.add_key_value_metadata(table.schema.metadata)


def read_footer(path: PathLike) -> pq.FileMetaData:
    """The footer of any Parquet file. One that we sealed is first checked, byte for byte."""
    seal = parquet_seal(Path(path))
    if seal and not seal.intact:
        raise JaxfootError(
            "It is damaged: its checksum does not match. Restore it from a copy, or make it again."
        )
    return pq.read_metadata(Path(path))


def read_parquet(
    path: PathLike,
    footer: pq.FileMetaData | None = None,
    columns: Sequence[str] | None = None,
    as_dictionary: Sequence[str] | None = None,
) -> pa.Table:
    """A table with its metadata, after verifying every checksum that the file has.

    Give the result of `read_footer` if you have it already. Damage raises a `JaxfootError`, an
    `OSError` or an Arrow error.
    """
    footer = footer or read_footer(path)
    with pq.ParquetFile(
        Path(path), metadata=footer, read_dictionary=as_dictionary, page_checksum_verification=True
    ) as file:
        table = file.read(columns)
    metadata = {k: v for k, v in (footer.metadata or {}).items() if k != b"ARROW:schema"}
    return table.replace_schema_metadata(metadata)
