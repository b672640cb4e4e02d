"""Unwraps Kafka Connect and Debezium envelopes, as "Envelopes" in docs/snapshots.md specifies."""

import base64
import datetime
import decimal
from typing import Any

CHANGE_EVENT_MEMBERS = {"before", "after", "source", "op", "ts_ms", "ts_us", "ts_ns", "transaction"}
CONNECT, DEBEZIUM = "org.apache.kafka.connect.data.", "io.debezium.time."
# The ISO 8601 format of each logical type, and its counts per second.
TIME_TYPES = {
    **{prefix + "Date": ("%Y-%m-%d", 1 / 86_400) for prefix in (CONNECT, DEBEZIUM)},
    **{
        prefix + name: (pattern, rate)
        for name, pattern in (("Timestamp", "%Y-%m-%dT%H:%M:%SZ"), ("Time", "%H:%M:%S"))
        for prefix, rate in ((CONNECT, 1e3), (DEBEZIUM, 1e3), (DEBEZIUM + "Micro", 1e6), (DEBEZIUM + "Nano", 1e9))
    },
}


def decode_decimal(text: str, scale: int) -> float:
    return float(decimal.Decimal(int.from_bytes(base64.b64decode(text), signed=True)).scaleb(-scale))


def convert_logical_types(value: Any, schema: dict[str, Any] | None) -> Any:
    if not schema:
        return value
    name = schema.get("name")
    if name == CONNECT + "Decimal" and isinstance(value, str):
        return decode_decimal(value, int(schema["parameters"].get("scale", 0)))
    if name == "io.debezium.data.VariableScaleDecimal" and isinstance(value, dict):
        return decode_decimal(value["value"], value["scale"])
    if name in TIME_TYPES and isinstance(value, int | float):
        pattern, rate = TIME_TYPES[name]
        return (datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC) + datetime.timedelta(seconds=value / rate)).strftime(
            pattern
        )
    items = schema.get("items", schema.get("values"))
    if isinstance(value, dict):
        members = {member["field"]: member for member in schema.get("fields", [])}
        return {key: convert_logical_types(member, members.get(key, items)) for key, member in value.items()}
    return [convert_logical_types(element, items) for element in value] if isinstance(value, list) else value


def require_row(row: dict[str, Any] | None) -> dict[str, Any]:
    if row is None:
        raise ValueError("the envelope has no row; it is a tombstone, a delete or a truncate event")
    return row


def unwrap_envelope(record: dict[str, Any], option_fields: list[str]) -> dict[str, Any]:
    """Returns the row of an envelope, or any other record unchanged. `option_fields` may keep an envelope's names."""
    keeps_payload = any(field.startswith("payload.") for field in option_fields)
    if record.keys() == {"schema", "payload"} and all(isinstance(value, dict | None) for value in record.values()):
        record = convert_logical_types(require_row(record["payload"]), record["schema"])
        if keeps_payload:
            return {"payload": record}
    is_change_event = (
        "op" in record
        and record.keys() & {"before", "after"}
        and record.keys() <= CHANGE_EVENT_MEMBERS
        and isinstance(record.get("after"), dict | None)
    )
    if is_change_event and not keeps_payload and not any(field.startswith("after.") for field in option_fields):
        return require_row(record.get("after"))
    return record
