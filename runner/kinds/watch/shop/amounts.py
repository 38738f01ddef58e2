"""Numbers as shops write them. Where a text can be read in several ways, all of them are returned."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

_SPACERS = " \u00a0\u202f\u2009'’"
_SIGNS = "$¢£¤¥֏؋৳฿៛\u20a0-\u20c0﷼＄￡￥￦円元圓원"
_CODES = """
    USD EUR GBP CHF JPY CNY RMB INR CAD AUD NZD SEK NOK DKK ISK PLN CZK HUF RON BGN HRK RSD BAM MKD RUB UAH BYN KZT
    TRY ILS AED SAR QAR EGP MAD NGN KES ZAR BRL MXN ARS CLP COP UYU PKR BDT LKR IDR MYR SGD HKD TWD THB VND PHP KRW
    KWD BHD OMR JOD TND TL RM KM Rp Rs Ft Fr Ksh Р
"""
_NAMES = """
    kr zł kč kn lei euros? eur din dhs? đ vnđ руб р грн лв дин ден тг тенге сум บาท تومان ریال ريال جنيه درهم
    ر\\.س د\\.إ د\\.ك
"""
_WORDS = f"{'|'.join(_CODES.split())}|(?i:{'|'.join(_NAMES.split())})"
_CURRENCY = rf"(?:[{_SIGNS}]|(?<![^\W\d])(?:{_WORDS})(?![^\W\d]))"
_CURRENCY_BEFORE = re.compile(rf"({_CURRENCY}|\bR(?=\s?$)|\bS/)[.:]?\s?[-−]?$")
_CURRENCY_AFTER = re.compile(rf"(?:[.,:][-–—]+)?\s?(?:б\.)?({_CURRENCY})(?!\d)|[.,:][-–—]+(?!\d)")
_MINUS_BEFORE = re.compile(rf"(?<![\w-])[-−]{_CURRENCY}?$")
_NUMBER = re.compile(
    rf"\d{{1,3}}(?:[{_SPACERS}]\d{{3}}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+",
)
_LOOSE_CENTS = re.compile(r"(?<=\d)(?: ([.,]) ?|([.,]) )(?=\d\d(?![\d%]|[.,]\d))")  # 249, 90
_CENTS_AFTER_EURO = re.compile(r"(?<![\d.,])(\d+(?:\.\d{3})*) ?€(?:(\d\d)(?![\d.,])| (\d\d)$)")  # French
# Where these are spent, a comma is never the decimal mark.
_COMMA_GROUPS = {"$", "£", "USD", "GBP", "AUD", "NZD"}
# Fuel and shares are priced to a thousandth of these, and so is everything in dinars.
DINARS = {"KWD", "BHD", "OMR", "JOD", "TND", "د.ك"}
_THOUSANDTHS = {"", "$", "£", "€", "USD", "GBP", "EUR", "CHF", "CAD", "AUD", "NZD", "₿", *DINARS}
_SAME_CURRENCY = {"EUR": "€", "EURO": "€", "EUROS": "€", "USD": "$", "GBP": "£"}
_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9}
_SCALE = re.compile(rf"({'|'.join(_SCALES)})\b(?:\s?({_CURRENCY})(?!\s?\d))?")
_MACHINE_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?([eE][-+]?\d{1,2})?")
_FORMER = re.compile(
    r"(\b(was|before|rrp|msrp|uvp|pvpr|statt|vorher|avant|antes|prima|instead of|au lieu de|compare at|normal"
    r"|(list|regular|old|original|retail) price|adviesprijs|старая цена)"
    r"|原價|原价|定價|建議售價|市價|정가)\W{0,3}\w{0,3}\W{0,2}$",
    re.IGNORECASE,
)
_CONTEXT_CHARS = 24


@dataclass(frozen=True, slots=True)
class Amount:
    values: tuple[Decimal, ...]
    currency: str | None  # None: it is not written as money
    start: int  # of its digits
    end: int
    leading: bool  # its currency stands before it
    former: bool  # the words before it say that it is no longer asked


def machine_number(text: str) -> Decimal | None:
    """A bare number from a program, in which a dot is always the decimal mark."""
    return Decimal(text) if _MACHINE_NUMBER.fullmatch(text.strip()) else None


def readings(text: str) -> list[Decimal]:
    """Every value that `text` may mean. Money wins over other numbers, and its first currency over others."""
    text = _CENTS_AFTER_EURO.sub(lambda found: f"{found[1]},{found[2] or found[3]} €", text)
    if len(_NUMBER.findall(joined := _LOOSE_CENTS.sub(r"\1\2", text))) == 1:
        text = joined
    found = list(amounts(text))
    found = [amount for amount in found if amount.currency is not None] or found
    found = [amount for amount in found if not amount.former] or found
    first = next((amount.currency for amount in found if amount.currency), "")
    return list(
        dict.fromkeys(
            value for amount in found if amount.currency in (first, "", None) for value in amount.values
        )
    )


def amounts(text: str) -> Iterator[Amount]:
    taken = 0  # a currency that follows one number does not also lead the next
    for number in _NUMBER.finditer(text):
        before = text[max(taken, number.start() - _CONTEXT_CHARS) : number.start()]
        leading, trailing = _CURRENCY_BEFORE.search(before), _CURRENCY_AFTER.match(text, number.end())
        scale = _SCALE.match(text, number.end())
        currency = None
        if leading:
            currency = leading[1]
        elif trailing:
            currency, taken = trailing[1] or "", trailing.end()
        elif scale:
            currency = scale[2]
        currency = currency and _SAME_CURRENCY.get(currency.upper(), currency)
        no_cents = bool(trailing and trailing[0][0] in ".,:")
        values = values_of(number[0], currency or "", whole=no_cents)
        if scale:
            scaled = [value * _SCALES[scale[1]] for value in values]
            # Away from money, a capital may as well be a unit, such as kelvin or megabytes.
            values = scaled if currency or scale[1].islower() else values + scaled
        sign = -1 if _MINUS_BEFORE.search(before) else 1
        if values:
            signed = tuple(sign * value for value in values)
            yield Amount(signed, currency, *number.span(), bool(leading), former=bool(_FORMER.search(before)))


def values_of(number: str, currency: str, *, whole: bool = False) -> list[Decimal]:
    values = []
    for group, mark in ((",", "."), (".", ",")):
        integer, has_mark, fraction = number.partition(mark)
        if (fraction.isdigit() or not has_mark) and _is_grouped(integer, group):
            values.append(Decimal(re.sub(r"\D", "", integer) + f".{fraction or 0}"))
    values = list(dict.fromkeys(values))
    grouped = whole or currency not in _THOUSANDTHS or (currency in _COMMA_GROUPS and "," in number)
    return [max(values)] if values and grouped else values


def _is_grouped(whole: str, group: str) -> bool:
    """Whether `group`, if it occurs, marks off thousands (or lakhs, as in India)."""
    if group not in whole:
        return True
    mark = re.escape(group)
    return bool(re.fullmatch(rf"(?!0)(\d{{1,3}}({mark}\d{{3}})+|\d\d?(,\d\d)+,\d{{3}})", whole))
