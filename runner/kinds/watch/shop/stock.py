"""Whether a page's words and buttons say that its product can be bought."""

import re
from dataclasses import dataclass

from runner.kinds.watch.markup.styles import is_shown
from runner.kinds.watch.phrases import affirms
from runner.kinds.watch.shop.layout import Line
from runner.kinds.watch.shop.regions import Regions, names_of
from runner.web.page import Element

_GONE = re.compile(
    r"sold.?out|out of stock|unavailable|(not|no longer) (yet |currently )?(available|in stock)|discontinued"
    r"|(?<![\d.,])0 (items? )?(in stock|available|left)|(in stock|available)( again)?( soon|: ?(no|0)\b)"
    r"|coming soon|(notify|e-?mail) me when|ausverkauft|vergriffen"
    r"|nicht (mehr )?(verfügbar|lieferbar|auf lager|vorrätig)"
    r"|épuisé|rupture de stock|indisponible|agotado|no disponible|sin stock|esaurito|non disponibile|esgotado"
    r"|indisponível|uitverkocht|niet (op voorraad|leverbaar)|slutsåld|slut i lager|udsolgt|utsolgt|loppuunmyyty"
    r"|niedostępny|wyprzedan|vyprodáno|není skladem|elfogyott|stoc epuizat|tükendi|stokta yok|нет в наличии"
    r"|немає в наявності|売り切れ|在庫切れ|在庫なし|品切れ|缺貨|缺货|售完|售罄|품절|hết hàng|stok habis",
    re.IGNORECASE,
)
_BUY = re.compile(
    r"add to (shopping |my )?(cart|basket|bag|trolley)|buy( it)? now(?!\W+pay)|^buy$|order now|pre-?order"
    r"|in den (warenkorb|einkaufswagen)"
    r"|kaufen$|ajouter au panier|acheter|añadir a(l| la) (carrito|cesta)|agregar al carr|comprar|aggiungi al carrello"
    r"|acquista|adicionar ao (carrinho|cesto)|in (het )?winkel(wagen|mand)|i (varu)?korg|i (handle)?kurv|^k[öø][pb]$"
    r"|ostoskoriin|do koszyka|do košík[ua]|koupit|kosárba|[iî]n co[sș]|v košarico|sepete ekle|в корзину|купить|купити"
    r"|カートに|加入購物車|加入购物车|立即購買|我要購買|立即购买|장바구니|구매하기|thêm vào giỏ",
    re.IGNORECASE,
)
_BUY_NAME = re.compile(
    r"add.?(to|2)?.?(cart|basket|bag)|(btn|button).?(buy|cart)|buy.?(now|btn|button)", re.IGNORECASE
)
_THERE = ("in stock", "auf lager", "lieferbar", "en stock", "op voorraad", "skladem")
# "Available" says as much of colours, apps and dates, unless it is all that is said.
_THERE_ALONE = re.compile(
    r"^(\w+:? )?(available|disponible)( now| online| (for|to) (deliver|order|ship|buy)\w*)?\W*$"
    r"|\b(only )?[1-9]\d* (items? )?left\W*$",
    re.IGNORECASE,
)
_CONTROL = "ancestor-or-self::*[self::button or self::a or self::input or @role='button']"
_LINES_BEFORE, _LINES_AFTER = 3, 60
_LABEL_CHARS = 80
_BADGE_CHARS, _BADGE_LINES = 30, 15


@dataclass(frozen=True, slots=True)
class Shown:
    in_stock: bool | None
    plain: bool = False  # a badge under the product's name says so, and no button speaks against it
    by_button: bool = False  # a button says so too


def stock_in(text: str) -> bool | None:
    if _GONE.search(text):
        return False
    return True if _BUY.search(text) or _says_there(text) else None


def _says_there(text: str) -> bool:
    alone = _THERE_ALONE.search(text)
    return bool(alone and affirms(text, alone[2] or "left")) or any(affirms(text, each) for each in _THERE)


def shown_stock(regions: Regions, root: Element) -> Shown:
    """A button that works wins over words, which may be about one size of several."""
    start = regions.heading or 0
    labels = _labels(
        regions, regions.lines[max(0, start - _LINES_BEFORE) : start + _LINES_AFTER], _LABEL_CHARS
    )
    inputs = root.xpath("//input[@type='submit' or @type='button'][not(ancestor-or-self::*[@hidden])]")
    labels += [(each.get("value", ""), each) for each in inputs if not regions.is_elsewhere(each)]
    badges = _labels(regions, regions.lines[start : start + _BADGE_LINES], _BADGE_CHARS)
    gone = [element for text, element in labels if _GONE.search(text)]
    buttons = [element for text, element in labels if _is_offer_to_buy(text, element)]
    if not all(map(_is_disabled, buttons)):
        return Shown(True, plain=not gone and any(_says_there(text) for text, _ in badges), by_button=True)
    said = (not _GONE.search(text) for text, _ in labels if _GONE.search(text) or _says_there(text))
    # In another language, or far from the name, the button is still known by its markup.
    buttons = buttons or [each for each in root.iter("button", "input", "a") if _is_own_button(each, regions)]
    can_buy = not all(map(_is_disabled, buttons))
    if (state := next(said, None)) is None:
        return Shown(can_buy if buttons else None)
    plain = not (state or can_buy) and any(_GONE.search(text) for text, _ in badges)
    return Shown(state, plain, by_button=plain and (bool(buttons) or any(map(_is_disabled, gone))))


def _labels(regions: Regions, lines: list[Line], longest: int) -> list[tuple[str, Element]]:
    short = ((line.text.strip(), line.elements[0]) for line in lines if len(line.text) < longest)
    return [
        (text, element)
        for text, element in short
        if element.tag != "option" and not regions.is_elsewhere(element)
    ]


def _is_offer_to_buy(text: str, element: Element) -> bool:
    return bool(_BUY.search(text) and (len(text) < _BADGE_CHARS or element.xpath(_CONTROL)))


def _is_own_button(element: Element, regions: Regions) -> bool:
    named = _BUY_NAME.search(f"{names_of(element)} {element.get('name', '')}")
    worded = element.tag == "button" and _BUY.search(element.xpath("normalize-space()"))
    usable = element.get("type") != "hidden" and is_shown(element)
    return bool(named or worded) and usable and not regions.is_elsewhere(element)


def _is_disabled(element: Element) -> bool:
    return any(
        each.get("disabled") is not None
        or each.get("aria-disabled") == "true"
        or "disabled" in each.get("class", "").split()
        for each in (element, *element.iterancestors())
    )
