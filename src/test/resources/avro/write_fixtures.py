"""Writes the fixtures in this directory with fastavro, so that the tests read Avro from a non-Apache writer."""
import datetime
import decimal
import json
from pathlib import Path

import fastavro

SCHEMA = {"type": "record", "name": "Event", "fields": [
    {"name": "id", "type": "long"},
    {"name": "x", "type": {"type": "array", "items": "float"}},
    {"name": "note", "type": ["null", "string"]},
    {"name": "on", "type": "boolean"},
    {"name": "colour", "type": {"type": "enum", "name": "Colour", "symbols": ["red", "blue"]}},
    {"name": "tags", "type": {"type": "array", "items": "string"}},
    {"name": "counts", "type": {"type": "map", "values": "int"}},
    {"name": "place", "type": {"type": "record", "name": "Place", "fields": [{"name": "lat", "type": "double"}]}},
    {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "day", "type": {"type": "int", "logicalType": "date"}},
    {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}},
    {"name": "mac", "type": {"type": "fixed", "name": "Mac", "size": 2}},
    {"name": "y", "type": ["null", "double"]}]}
FIRST_RECORD = {
    "id": 2**53 + 1, "x": [0.5, -2], "note": "caf\u00e9", "on": True, "colour": "blue", "tags": ["a", "b"],
    "counts": {"z": 1, "b": 2}, "place": {"lat": 51.5},
    "at": datetime.datetime(2024, 2, 28, 17, 30, tzinfo=datetime.timezone.utc), "day": datetime.date(2024, 12, 1),
    "price": decimal.Decimal("-12.50"), "mac": b"\x01\xff", "y": 3}
RECORDS = [
    FIRST_RECORD,
    {**FIRST_RECORD, "id": 2, "x": [float("nan"), 0.1], "note": None, "tags": [], "counts": {}, "y": None},
    {**FIRST_RECORD, "x": [float("inf")]},
    FIRST_RECORD]

output_directory = Path(__file__).parent
(output_directory / "event.avsc").write_text(json.dumps(SCHEMA) + "\n")
for codec in ("null", "deflate", "snappy", "bzip2"):
    with (output_directory / f"events-{codec}.avro").open("wb") as file:
        fastavro.writer(file, SCHEMA, RECORDS, codec=codec, sync_interval=80, sync_marker=b"0123456789abcdef")
with (output_directory / "event-framed.bin").open("wb") as file:
    file.write(b"\0" + (7).to_bytes(4, "big"))
    fastavro.schemaless_writer(file, SCHEMA, FIRST_RECORD)
