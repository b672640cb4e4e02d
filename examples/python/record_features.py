"""Converts a JSON record to named features, as "From a record to features" in docs/snapshots.md specifies."""

import decimal
import math
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from envelopes import unwrap_envelope
from text_values import find_words, is_symbol, normalize_category, parse_quantity
from time_features import Parts, parse_date, parse_time_number, parse_time_text

MISSING_VALUES = {
    "",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "<na>",
    "nan",
    "-nan",
    "null",
    "?",
    "\\n",
    "#div/0!",
    "#value!",
    "#ref!",
    "#num!",
    "#name?",
    "#null!",
}
INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
SHORT_NUMBER = re.compile(r"[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][+-]?\d{1,2})?", re.ASCII)
BARE_EXPONENT = re.compile(r"\d+[eE]\d+", re.ASCII)


class Value(NamedTuple):
    """One scalar of a record. An element's categories are named after `list_field`, and its type is that of `type_field`."""

    field: str
    list_field: str
    type_field: str
    text: str
    is_string: bool


class Feature(NamedTuple):
    field: str
    name: str
    value: float
    is_category: bool


def format_value(value: object) -> str:
    return "" if value is None else str(value).strip(" \t\r\n")


def canonicalize_number(text: str) -> str:
    """Returns a decimal without an exponent or redundant zeros, and any other `text` unchanged."""
    if not SHORT_NUMBER.fullmatch(text):
        return text
    number = decimal.Decimal(text).normalize(decimal.Context(prec=80))
    return format(number, "f") if number else "0"


def matches_field(field: str, parents: list[str]) -> bool:
    """Returns whether `field` is one of `parents`, or is nested in one."""
    return any(field == parent or field.startswith((parent + ".", parent + "^")) for parent in parents)


def create_categorical(field: str, value: str | int) -> Feature:
    return Feature(field, f"{field}={value}", 1.0, True)


def create_numeric(field: str, value: float) -> Feature:
    if abs(value) > 1e100:
        raise ValueError(f"field '{field}' is {value}; expected a magnitude of at most 1e100")
    return Feature(field, field, value, False)


class FeatureExtractor:
    def __init__(self, settings: dict[str, str], classes: list[str], schema: dict[str, Any] | None) -> None:
        self.has_schema = schema is not None
        self.types = {field["name"]: field for field in schema["fields"]} if schema else {}
        self.settings, self.classes = settings, [canonicalize_number(name) for name in classes]
        self.task, self.label = settings["task"], settings.get("label", "")
        self.reads_transitions = self.task in ("value", "control")
        self.ignored_fields = self.get_list("ignore") + self.get_list("weight") + self.get_list("label")
        self.categorical_fields = self.get_list("categorical")
        # The trainer has added the last entries for readers of format 1. Their types are in the schema.
        del self.categorical_fields[len(self.categorical_fields) - (schema["added_to_categorical"] if schema else 0) :]
        if self.task == "multiclass":
            self.categorical_fields += [f"{self.label}_lag{lag + 1}" for lag in range(int(settings["lags"]))]

    def get_list(self, option: str) -> list[str]:
        return self.settings[option].split(",") if option in self.settings else []

    def extract_features(self, record: dict[str, Any]) -> list[Feature]:
        if self.has_schema:
            record = unwrap_envelope(record, self.ignored_fields + self.get_list("key"))
        values = [value for key, member in record.items() for value in self.flatten_value(key, key, key, member)]
        features = [feature for value in values for feature in self.parse_value(value)]
        return (
            self.sum_set_members(features)
            + self.create_crosses(features)
            + self.create_tiles(features)
            + self.create_label_lag({value.field: value.text for value in values}, features)
        )

    def get_declared_type(self, field: str) -> str | None:
        """Returns the option that names `field` or its nearest parent."""
        options = {
            "categorical": self.categorical_fields,
            "numeric": self.get_list("numeric"),
            "text": self.get_list("text"),
        }
        matches = [
            (len(name), option) for option, names in options.items() for name in names if matches_field(field, [name])
        ]
        return max(matches)[1] if matches else None

    def get_role(self, field: str) -> Literal["category", "feature"] | None:
        if matches_field(field, self.ignored_fields) or (self.reads_transitions and not matches_field(field, ["obs"])):
            return None
        if self.get_declared_type(field) == "categorical":
            return "category"
        return None if field == self.settings.get("key") else "feature"

    def is_declared_set(self, field: str) -> bool:
        return (
            self.has_schema
            and not self.reads_transitions
            and (
                self.get_declared_type(field) in ("categorical", "text")
                or any(
                    re.match(re.escape(field) + r"\.(?!\d+(\.|$))", name)
                    for name in self.categorical_fields + self.get_list("text")
                )
            )
        )

    def flatten_value(self, field: str, list_field: str, type_field: str, value: object) -> Iterator[Value]:
        if isinstance(value, dict):
            for key, member in value.items():
                name = f"{field}.{key}"
                yield from self.flatten_value(name, name, name, member)
        elif isinstance(value, list):
            for index, element in enumerate(value):
                name = f"{field}.{index}"
                if (self.get_role(name), self.get_declared_type(name)) != (
                    self.get_role(field),
                    self.get_declared_type(field),
                ):
                    yield from self.flatten_value(name, name, name, element)
                else:
                    yield from self.flatten_value(
                        field if self.is_declared_set(field) else name, field, type_field, element
                    )
        else:
            yield Value(field, list_field, type_field, format_value(value), isinstance(value, str))

    def get_type(self, value: Value) -> dict[str, str] | None:
        is_element = value.field != value.list_field
        if (
            not self.has_schema
            or "tiles" in self.settings
            or (self.reads_transitions and (is_element or value.field == "obs"))
            or (is_element and not value.is_string and value.text.lower() in ("true", "false"))
            or (self.task == "multiclass" and value.field.startswith(f"{self.label}_lag"))
        ):
            return None
        if value.field.startswith(f"{self.label}_lag") and value.field not in self.types and self.label in self.types:
            return self.types[self.label]
        declared_type = self.get_declared_type(value.type_field)
        return self.types.get(value.type_field, {"type": declared_type} if declared_type else None)

    def parse_value(self, value: Value) -> list[Feature]:
        role, field_type, text = self.get_role(value.field), self.get_type(value), value.text
        if role is None or text.lower() in MISSING_VALUES:
            return []
        if field_type is None:
            is_set_member = value.is_string and not (
                INFINITE.fullmatch(text) or (role == "feature" and NUMBER.fullmatch(text))
            )
            return self.parse_untyped(value.list_field if is_set_member else value.field, text)
        if field_type["type"] == "numeric":
            return self.parse_numeric(value, field_type)
        if field_type["type"] == "time":
            parts = (
                parse_time_number(float(text), field_type.get("number"))
                if NUMBER.fullmatch(text)
                else parse_date(text) or parse_time_text(text, field_type.get("order"))
            )
            return (
                self.parse_untyped(value.list_field, text)
                if parts is None
                else self.create_time_parts(value.list_field, parts)
            )
        if field_type["type"] == "text":
            categories = find_words(text)
        elif "separator" in field_type:
            categories = list(dict.fromkeys(filter(None, map(normalize_category, text.split(field_type["separator"])))))
        elif NUMBER.fullmatch(text):
            is_as_written = "exact" in field_type or (value.is_string and BARE_EXPONENT.fullmatch(text))
            categories = [text if is_as_written else canonicalize_number(text)]
        else:
            categories = [text.lower() if text.lower() in ("true", "false") else normalize_category(text)]
        return [create_categorical(value.list_field, category) for category in categories]

    def parse_numeric(self, value: Value, field_type: dict[str, str]) -> list[Feature]:
        text, separator, unit = value.text, field_type.get("decimal", ""), field_type.get("unit", "")
        is_code = value.is_string and len(text) >= 7 and BARE_EXPONENT.fullmatch(text) and float(text) > 1e100
        if not is_code and (
            NUMBER.fullmatch(text) and not (separator == "," and value.is_string) or INFINITE.fullmatch(text)
        ):
            return [create_numeric(value.field, float(text))]
        quantity = parse_quantity(text, separator)
        if quantity and quantity[1] in ("", unit):
            return [create_numeric(value.field, quantity[0])]
        if "has_text" not in field_type or (quantity and unit and (is_symbol(quantity[1]) or not is_symbol(unit))):
            raise ValueError(
                f"field '{value.list_field}' is '{text}'; expected a number {'in ' + unit if unit else ''}"
            )
        return [create_categorical(value.list_field, text)] if is_code else self.parse_untyped(value.list_field, text)

    def parse_untyped(self, field: str, text: str) -> list[Feature]:
        role = self.get_role(field)
        if text.lower() in ("true", "false"):
            return [create_categorical(field, text.lower())]
        is_state = self.reads_transitions and field == "obs" and "tiles" not in self.settings and NUMBER.fullmatch(text)
        if is_state and role != "category" and not float(text).is_integer():
            raise ValueError(f"field 'obs' is {text}; a scalar observation is a discrete state and must be an integer")
        if role == "category" or is_state:
            return [create_categorical(field, canonicalize_number(text))]
        if NUMBER.fullmatch(text) or INFINITE.fullmatch(text):
            return [create_numeric(field, float(text))]
        parts = parse_date(text)
        return self.create_time_parts(field, parts) if parts else [create_categorical(field, text)]

    def create_time_parts(self, field: str, parts: Parts) -> list[Feature]:
        return [
            create_categorical(f"{field}.{part}", value)
            for part, value in parts.items()
            if self.get_role(f"{field}.{part}")
        ]

    def sum_set_members(self, features: list[Feature]) -> list[Feature]:
        """Adds up the numbers that the members of a set have under one name."""
        result: dict[object, Feature] = {}
        for index, feature in enumerate(features):
            segments = feature.name.split(".")
            is_summed = not feature.is_category and any(
                self.is_declared_set(".".join(segments[: end + 1])) for end in range(len(segments))
            )
            previous = result.get(feature.name) if is_summed else None
            result[feature.name if is_summed else index] = feature._replace(
                value=feature.value + (previous.value if previous else 0)
            )
        return list(result.values())

    def create_crosses(self, features: list[Feature]) -> list[Feature]:
        crosses: list[Feature] = []
        for left, right in (pair.split(":") for pair in self.get_list("cross")):
            right_features = [b for b in features if matches_field(b.field, [right])]
            for i, a in enumerate(a for a in features if matches_field(a.field, [left])):
                crosses += [
                    create_numeric(f"{a.name}*{b.name}", a.value * b.value)._replace(
                        is_category=a.is_category and b.is_category
                    )
                    for b in right_features[i if left == right else 0 :]
                ]
        return crosses

    def create_tiles(self, features: list[Feature]) -> list[Feature]:
        widths = [float(width) for width in self.get_list("tiles")]
        if not widths or not features:
            return []
        values = [feature.value for feature in features if not feature.is_category]
        if len(values) != len(widths) if len(widths) > 1 else not 1 <= len(values) <= 16:
            expected = len(widths) if len(widths) > 1 else "1 to 16"
            raise ValueError(f"the observation has {len(values)} numeric values; --tiles expects {expected}")
        return [
            create_categorical(
                f"tile{tiling}",
                ",".join(
                    str(math.floor(value / widths[i % len(widths)] + tiling * (2 * i + 1) % 8 / 8))
                    for i, value in enumerate(values)
                ),
            )
            for tiling in range(8)
        ]

    def create_label_lag(self, values: dict[str, str], features: list[Feature]) -> list[Feature]:
        """With --ahead the target is a later label, so the record's own label is lag 1."""
        field, text = f"{self.label}_lag1", values.get(self.label, "")
        if (
            "0" in (self.settings["ahead"], self.settings["lags"])
            or text.lower() in MISSING_VALUES
            or any(feature.field == field for feature in features)
        ):
            return []
        if self.task == "multiclass":
            class_name = canonicalize_number(text)
            return [create_categorical(field, class_name)] if class_name in self.classes else []
        if self.task == "regression":
            return [create_numeric(field, float(text))]
        if "positive" not in self.settings:
            return [create_numeric(field, float(canonicalize_number(text.lower()) in ("1", "true", "yes")))]
        label, positive = (
            token.lower() if token.lower() in ("true", "false") else canonicalize_number(token)
            for token in (text, format_value(self.settings["positive"]))
        )
        return [create_numeric(field, float(label == positive))]
