"""Whether a page's words and buttons say that its product can be bought."""

import re

from runner.kinds.watch.markup.styles import is_shown
from runner.kinds.watch.phrases import affirms
from runner.kinds.watch.shop.regions import Regions, names_of
from runner.web.page import Element

_GONE = re.compile(
    r"sold.?out|out of stock|unavailable|(not|no longer) (yet |currently )?(available|in stock)|discontinued"
    r"|coming soon|(notify|e-?mail) me when|ausverkauft|vergriffen"
    r"|nicht (mehr )?(verfügbar|lieferbar|auf lager|vorrätig)"
    r"|épuisé|rupture de stock|indisponible|agotado|no disponible|sin stock|esaurito|non disponibile|esgotado"
    r"|indisponível|uitverkocht|niet (op voorraad|leverbaar)|slutsåld|slut i lager|udsolgt|utsolgt|loppuunmyyty"
    r"|niedostępny|wyprzedan|vyprodáno|není skladem|elfogyott|stoc epuizat|tükendi|stokta yok|нет в наличии"
    r"|немає в наявності|売り切れ|在庫切れ|在庫なし|品切れ|缺貨|缺货|售完|售罄|품절|hết hàng|stok habis",
    re.IGNORECASE,
)
_BUY = re.compile(
    r"add to (shopping |my )?(cart|basket|bag|trolley)|buy( it)? now|^buy$|order now|pre-?order"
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
_THERE = (
    "in stock",
    "available",
    "auf lager",
    "lieferbar",
    "en stock",
    "disponible",
    "op voorraad",
    "skladem",
)
_LINES_BEFORE, _LINES_AFTER = 3, 60
_LABEL_CHARS = 80


def stock_in(text: str) -> bool | None:
    if _GONE.search(text):
        return False
    return True if _BUY.search(text) or any(affirms(text, phrase) for phrase in _THERE) else None


def shown_stock(regions: Regions, root: Element) -> bool | None:
    """A button that works wins over words, which may be about one size of several."""
    start = regions.heading or 0
    near = regions.lines[max(0, start - _LINES_BEFORE) : start + _LINES_AFTER]
    labels = [(line.text.strip(), line.elements[0]) for line in near if len(line.text) < _LABEL_CHARS]
    labels += [
        (button.get("value", ""), button)
        for button in root.xpath(
            "//input[@type='submit' or @type='button'][not(ancestor-or-self::*[@hidden])]"
        )
    ]
    own = [(text, element) for text, element in labels if not regions.is_elsewhere(element)]
    buttons = [element for text, element in own if _BUY.search(text)]
    if not all(map(_is_disabled, buttons)):
        return True
    said = (stock_in(text) for text, element in own if element not in buttons and element.tag != "option")
    if (state := next((each for each in said if each is not None), None)) is not None:
        return state
    # In another language, or far from the name, the button is still known by its markup.
    buttons = buttons or [each for each in root.iter("button", "input", "a") if _is_own_button(each, regions)]
    return not all(map(_is_disabled, buttons)) if buttons else None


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
