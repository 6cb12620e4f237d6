"""Writes the files beside it with pyarrow, so that the tests read what another writer made."""

from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from pyarrow import feather, parquet

table = pa.table({
    "name": ["b", None, "Åre", "b"],
    "grade": pa.array(["A1", "A01", "A1", None]).dictionary_encode(),
    "id": [2**62 + 1, 2**62, None, -5],
    "ratio": pa.array([0.1, float("nan"), -2.5, None], pa.float32()),
    "price": pa.array([Decimal("12500.00"), Decimal("0.30"), None, Decimal("25.10")]),
    "day": [date(2024, 3, 14), None, date(1969, 12, 31), date(2000, 1, 1)],
    "at": [datetime(2024, 3, 14, 9, 5, 7, us) for us in (250_002, 250_001, 0)] + [None],
    "sent": pa.array([0, None, 60_000, 0], pa.timestamp("ms", "Asia/Tokyo")),
    "serial": pa.array([10**20, 1, None, 2], pa.decimal128(38, 0)),
    "clock": [time(9, 5), time(23, 59), None, time(0, 0)],
    "paid": [True, False, None, True],
    "tags": [[1, 2], [], None, [3]],
    "place": [{"x": 1}, None, {"x": 2}, {"x": 3}],
})
here = Path(__file__).parent
parquet.write_table(table, here / "kinds.parquet", row_group_size=3, store_schema=False)
feather.write_feather(table, here / "kinds.feather", chunksize=3)
with pa.ipc.new_stream(here / "kinds.arrows", table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
    stream.write_table(table)
