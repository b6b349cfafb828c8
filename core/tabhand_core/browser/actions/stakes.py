"""Tells from its name whether a control plainly pays or deletes."""

import re
import unicodedata
from functools import cache
from typing import Literal

Stake = Literal["pay", "delete"]

_MOST_WORDS = 8  # a longer name is a sentence about paying or deleting, unless it starts with the verb
# Verbs, in lower case and without accents. They match whole words.
_WORDS: dict[Stake, str] = {
    "pay": (
        "pay|buy|purchase|donate|order now|pre-?order|book now|charge (?:my )?card|place (?:a |my )?bid|"
        "(?:place|confirm|complete|submit|finish|send|make|authori[sz]e) (?:a |my |the |your |this )?"
        "(?:order|payment|purchase|booking|transfer|donation|checkout)|(?:send|transfer) (?:money|funds)|"
        "(?:be)?zahlen|kaufen|(?:zahlungs|kosten)pflichtig|bestellen|spenden|uberweisen|bestellung ab\\w+|"
        "payer|payez|acheter|achetez|(?:passer|valider|confirmer) (?:la |ma |le )?(?:commande|paiement)|faire un don|"
        "pagar|pague|paga|pagare|comprar|compre|compra (?:ora|ahora|ya)|acquista|acquistare|donar|doar|"
        "(?:realizar|confirmar|finalizar|fazer) (?:el |la |o |a )?(?:pedido|compra|pago|pagamento)|"
        "(?:conferma|invia) (?:l')?ordine|betalen|betaal|kopen|koop|bestelling plaatsen|betala?|kop|køb|kjøp|maksa|"
        "osta|zapłac|kup|kupuje|zamawiam|zaplatit|koupit|odeme yap|satın al|bayar|beli|thanh toan|mua ngay|"
        "оплатить|купить|заплатить|(?:оформить|подтвердить) заказ|сплатити|оплатити|купити|πληρωμη|αγορα|"
        "ادفع|اشتر|اشتري|شراء|שלם|קנה"
    ),
    "delete": (
        "delete|remove|erase|destroy|wipe|purge|(?:move to|empty|empty the) (?:trash|bin)|"
        "(?:close|terminate|deactivate) (?:my |your |this )?account|"
        "loschen|entfernen|supprimer|supprimez|effacer|eliminar|borrar|suprimir|excluir|apagar|remover|"
        "elimina|eliminare|rimuovi|verwijder|verwijderen|radera|ta bort|slett?|fjern|poista|usun|smazat|odstranit|"
        "sil|hapus|xoa|удалить|стереть|видалити|διαγραφη|حذف|احذف|מחק|מחיקה"
    ),
}
# Scripts that do not set words apart, or that join endings to them.
_PARTS: dict[Stake, str] = {
    "pay": (
        "支付(?!方式|宝)|付款(?!方式)|购买|購買|提交订单|提交訂單|下单|下單|转账|支払う|購入(?!履歴)|注文を確定|注文する|"
        "결제(?! ?수단)|구매|주문하기|भुगतान करें|खरीदें|ชำระเงิน|ซื้อ"
    ),
    "delete": "删除|刪除|移除|削除|消去|삭제|हटाएं|हटाएँ|मिटाएं|ลบ",
}
# These hold one of the verbs, and lose or cost nothing.
_HARMLESS = (
    r"(?:remove|delete) (?:all |this )?(?:filters?|formatting|format|sorting)|purchase (?:history|orders)|"
    r"how to \w+|(?:don't|do not) \w+|pay (?:slips?|stubs?)"
)
_AGREES = (
    r"(?:yes|ok|okay|confirm|proceed|i'm sure|ja|oui|si|sim|tak|да|bestatigen|confirmer|confirmar)\b|"
    "确定|確定|はい|확인"
)


def agrees(name: str) -> bool:
    return bool(re.match(_unaccented(_AGREES), _plain(name)))


def stake_of(name: str, most_words: int = _MOST_WORDS) -> Stake | None:
    text = re.sub(_HARMLESS, "", _plain(name)).strip()
    for stake in _WORDS:
        pattern = _pattern(stake)
        if pattern.match(text) or (len(text.split()) <= most_words and pattern.search(text)):
            return stake
    return None


@cache
def _pattern(stake: Stake) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{_unaccented(_WORDS[stake])})(?![^\W\d])|{_unaccented(_PARTS[stake])}")


def _plain(name: str) -> str:
    return " ".join(_unaccented(name.casefold()).replace("’", "'").replace("_", " ").split())


def _unaccented(text: str) -> str:
    """Also drops invisible characters, which could otherwise split a word."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
