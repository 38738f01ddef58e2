"""Numbers as shops write them. Where a text can be read in several ways, all of them are returned."""

import re
from decimal import Decimal

_SPACERS = " \u00a0\u202f\u2009'’"
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|kr|zł|Kč|Ft|Fr"
_CURRENCY = rf"(?:[$€£¥￥₹₩₽₺₪₴฿円元]|(?<![A-Za-z])(?:{_CODES})(?![A-Za-z]))"
_CURRENCY_BEFORE = re.compile(rf"({_CURRENCY})\.?\s?[-−]?$")
_CURRENCY_AFTER = re.compile(rf"(?:[.,][-–—])?\s?({_CURRENCY})(?!\d)")
_MINUS_BEFORE = re.compile(rf"(?<![\w-])[-−]{_CURRENCY}?$")
_NUMBER = re.compile(
    rf"\d{{1,3}}(?:[{_SPACERS}]\d{{3}}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+",
)
_CENTS_AFTER_EURO = re.compile(r"(?<=\d)€(\d\d)(?![\d.,])")  # 599€99, as in France
_MACHINE_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?([eE][-+]?\d{1,2})?")
# Where these are spent, a comma is never the decimal mark.
_COMMA_GROUPS = {"$", "£", "¥", "￥", "円", "元", "₹", "₩", "USD", "GBP", "JPY", "INR", "AUD", "NZD"}
_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9}
_SCALE = re.compile(rf"({'|'.join(_SCALES)})\b(?:\s?({_CURRENCY})(?!\s?\d))?")
_CONTEXT_CHARS = 8


def machine_number(text: str) -> Decimal | None:
    """A bare number from a program, in which a dot is always the decimal mark."""
    return Decimal(text) if _MACHINE_NUMBER.fullmatch(text.strip()) else None


def readings(text: str) -> list[Decimal]:
    """Every value that `text` may mean. Amounts of money win over other numbers, such as a model's."""
    text = _CENTS_AFTER_EURO.sub(r",\1 €", text)
    money: list[Decimal] = []
    others: list[Decimal] = []
    for number in _NUMBER.finditer(text):
        before = text[max(0, number.start() - _CONTEXT_CHARS) : number.start()]
        currency = _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(text, number.end())
        values = _values(number[0], comma_groups=bool(currency and currency[1] in _COMMA_GROUPS))
        sign = -1 if _MINUS_BEFORE.search(before) else 1
        scale = _SCALE.match(text, number.end())
        is_money = bool(currency or (scale and scale[2]))
        if scale:
            scaled = [value * _SCALES[scale[1]] for value in values]
            # Away from money, a capital may as well be a unit, such as kelvin or megabytes.
            values = scaled if is_money or scale[1].islower() else values + scaled
        (money if is_money else others).extend(sign * value for value in values)
    return list(dict.fromkeys(money or others))


def _values(number: str, *, comma_groups: bool) -> list[Decimal]:
    values = []
    for group, mark in ((",", "."), (".", ",")):
        whole, has_mark, fraction = number.partition(mark)
        if (fraction.isdigit() or not has_mark) and _is_grouped(whole, group):
            values.append(Decimal(re.sub(r"\D", "", whole) + f".{fraction or 0}"))
    return values[:1] if comma_groups and "," in number else values


def _is_grouped(whole: str, group: str) -> bool:
    """Whether `group`, if it occurs, marks off thousands (or lakhs, as in India)."""
    if group not in whole:
        return True
    mark = re.escape(group)
    return bool(re.fullmatch(rf"(?!0)(\d{{1,3}}({mark}\d{{3}})+|\d\d?(,\d\d)+,\d{{3}})", whole))
