"""Parses dates and times, as "Dates" and "Time fields" in docs/snapshots.md specify."""

import datetime
import math
import re

MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
TIME_OF_DAY = r"(?P<hour>[01]?\d|2[0-3]):[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)? ?(?P<meridiem>[AP]M)?"
ZONE = r"(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?(?:\[[\w/+-]+])?"
YEAR_FIRST = r"(?P<year>\d{4})([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)"
DOTTED = r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>[12]\d{3})"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
LENIENT_TIME = rf"(?:(?:T|,? |:){TIME_OF_DAY} ?(?:[A-Z]{{3,4}})?{ZONE})?"
DATE_PATTERNS = [
    date + f"(?:[T ]{TIME_OF_DAY}{ZONE})?"
    for date in (YEAR_FIRST, DOTTED, r"(?P<day>\d\d?)[ -](?P<month>[a-z]{3})[ -](?P<year>\d{4})")
]
TIME_FIELD_PATTERNS = [
    date + LENIENT_TIME
    for date in (
        YEAR_FIRST,
        DOTTED,
        WEEKDAY + r"(?P<day>\d\d?)[ /-](?P<month>[a-z]{3,9})[ /-](?P<year>\d{4}|\d\d)",
        WEEKDAY + r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
DAY_FIRST = r"(?P<day>\d\d?)([-/])(?P<month>\d\d?)\2(?P<year>[12]\d{3}|(?<=/)\d\d)" + LENIENT_TIME
MONTH_FIRST = r"(?P<month>\d\d?)([-/])(?P<day>\d\d?)\2(?P<year>[12]\d{3}|(?<=/)\d\d)" + LENIENT_TIME
EPOCH_DIVISORS = {"epoch-s": 1.0, "epoch-ms": 1e3, "epoch-us": 1e6, "epoch-ns": 1e9}
NUMBER_RANGES = {
    "serial-date": (32_874.0, 73_051.0),
    "yyyymmdd": (19_900_101.0, 21_000_101.0),
    **{name: (631_152_000 * divisor, 4_102_444_800 * divisor) for name, divisor in EPOCH_DIVISORS.items()},
}

Parts = dict[str, int]


def parse_hour(match: re.Match[str]) -> Parts:
    if not match["hour"]:
        return {}
    hour = int(match["hour"])
    return {"hour": hour % 12 + (12 if match["meridiem"].lower() == "pm" else 0) if match["meridiem"] else hour}


def parse_date(text: str, patterns: list[str] = DATE_PATTERNS) -> Parts | None:
    """Returns the hour (if present), weekday and month, or None if `text` is not a date."""
    match = next(filter(None, (re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE) for pattern in patterns)), None)
    if not match or len(text) > 80:
        return None
    month_text, year = match["month"].lower(), int(match["year"])
    month = (
        int(month_text)
        if month_text.isdigit()
        else next((index + 1 for index, name in enumerate(MONTHS) if name.startswith(month_text)), 0)
    )
    if len(match["year"]) == 2:
        year += 2000 if year < 69 else 1900
    try:
        # The calendar repeats every 400 years, and Python has no year 0.
        date = datetime.date(2000 + year % 400, month, int(match["day"]))
    except ValueError:
        return None
    return {**parse_hour(match), "weekday": date.isoweekday(), "month": month}


def parse_time_text(text: str, order: str | None) -> Parts | None:
    """Parses a time field's text. Raises ValueError for a date that is valid only in the other order."""
    day_first, month_first = parse_date(text, [DAY_FIRST]), parse_date(text, [MONTH_FIRST])
    if day_first or month_first:
        if order in ("dmy", "mdy"):
            parts = day_first if order == "dmy" else month_first
            if not parts:
                raise ValueError(f"the date '{text}' is not in the order {order}")
            return parts
        if day_first and month_first and day_first != month_first:
            return {name: value for name, value in day_first.items() if name == "hour"}
        return day_first or month_first
    match = re.fullmatch(TIME_OF_DAY + ZONE, text, re.ASCII | re.IGNORECASE)
    return parse_hour(match) if match and len(text) <= 80 else parse_date(text, TIME_FIELD_PATTERNS)


def to_epoch_seconds(value: float, number_format: str) -> float:
    if number_format == "serial-date":
        return round((value - 25_569) * 86_400)
    if number_format != "yyyymmdd":
        return value / EPOCH_DIVISORS[number_format]
    try:
        date = datetime.date(int(value) // 10_000, int(value) // 100 % 100, int(value) % 100)
    except (ValueError, OverflowError):
        return math.nan
    return (date - datetime.date(1970, 1, 1)).days * 86_400.0 if value.is_integer() else math.nan


def parse_time_number(value: float, field_format: str | None) -> Parts:
    number_format = next(
        (
            name
            for name, (low, high) in NUMBER_RANGES.items()
            if low <= value < high and not math.isnan(to_epoch_seconds(value, name))
        ),
        field_format,
    )
    seconds = to_epoch_seconds(value, number_format) if number_format and 0 < value < math.inf else math.nan
    if not -6e10 < seconds < 1e11:
        return {}
    time = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC) + datetime.timedelta(hours=math.floor(seconds / 3600))
    has_hour = not value.is_integer() if number_format == "serial-date" else number_format != "yyyymmdd"
    return {**({"hour": time.hour} if has_hour else {}), "weekday": time.isoweekday(), "month": time.month}
