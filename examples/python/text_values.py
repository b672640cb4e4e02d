"""Parses quantities, categories and words, as "Typed fields" in docs/snapshots.md specifies."""

import re
import unicodedata

TO_ASCII = {
    0x2212: "-",
    0x2019: "'",
    **dict.fromkeys((0xA0, 0x2009, 0x202F, 0x3000), " "),
    **{code: chr(code - 0xFF01 + 0x21) for code in range(0xFF01, 0xFF5F)},
}
CURRENCY = (
    "[A-Z]{0,2}["
    + "".join(re.escape(chr(code)) for code in range(0x10000) if unicodedata.category(chr(code)) == "Sc")
    + "]"
)
QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)(?:(?P<prefix>{CURRENCY}|[A-Z]{{3}}(?= )) ?)?"
    r"(?P<digits>[-+]?[0-9.](?:[0-9.,' ]*[0-9])?(?:[eE][-+][0-9]+)?) ?"
    rf"(?P<suffix>%|{CURRENCY}|(?:[^\W\d_]|°)(?:[^\W\d_]|[°/]){{0,7}})?"
)
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def parse_digits(digits: str, separator: str) -> float | None:
    """Parses `digits` with the decimal `separator`, and the other one of point and comma between thousands."""
    group, decimal = (r"\.", ",") if separator == "," else (",", r"\.")
    if not re.fullmatch(rf"[+-]?(\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)({decimal}\d+)?([eE][+-]?\d+)?", digits):
        return None
    return float(re.sub(f"[{group} ']", "", digits).replace(",", "."))


def parse_quantity(text: str, separator: str) -> tuple[float, str] | None:
    """Returns the number and its unit, which may be empty; None if `text` is not a quantity."""
    ascii_text = text.translate(TO_ASCII).strip()
    match = QUANTITY.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", ascii_text))
    if not match or (match["prefix"] and match["suffix"]) or len(text.encode()) > 96:
        return None
    digits = match["sign"] + match["digits"]
    numbers = (parse_digits(digits, candidate) for candidate in {",": ",.", ".": "."}.get(separator, ".,"))
    number = next((number for number in numbers if number is not None), None)
    if number is None and re.fullmatch(r"[+-]?\.\d+([eE][+-]\d+)?", digits):
        number = float(digits)
    return None if number is None else (number, match["prefix"] or match["suffix"] or "")


def is_symbol(unit: str) -> bool:
    return re.fullmatch(f"%|{CURRENCY}", unit) is not None


def normalize_category(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("".join(map(chr, range(0x21))))


def find_words(text: str) -> list[str]:
    """Returns the distinct words of `text`, in order of first appearance."""

    def separate(character: str) -> str:
        category = unicodedata.category(character)
        if UNSPACED.match(character):
            return f" {character} "
        return character if category[0] == "L" or category in ("Nd", "Mn", "Mc") else " "

    words = "".join(map(separate, unicodedata.normalize("NFKC", text).lower())).split()
    return list(dict.fromkeys(word for word in words if len(word) <= 64))
