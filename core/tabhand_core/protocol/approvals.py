"""Questions that wait for the user: approval cards, and `ask_user`."""

from typing import Literal

from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire


class CardLine(Wire):
    text: str  # the host's words for one thing that will happen
    quote: str = ""  # text or code that would be sent, to be shown verbatim


Answer = Literal["once", "session", "pair", "links", "always", "no"]


class Choice(Wire):
    answer: Answer
    label: str
    note: str = ""  # what else this answer lifts


class Card(Wire):
    kind: Literal["approval"] = "approval"
    title: str
    topic: str = ""  # the title as a code, for the panel to translate
    lines: list[CardLine]
    choices: list[Choice]


class Question(Wire):
    kind: Literal["question"] = "question"
    text: str
    options: list[str] = []


class Waiting(Wire):
    id: str
    session: str
    run: str
    ask: Card | Question


class WaitingList(Wire):
    waiting: list[Waiting]


class Reply(Wire):
    id: str
    answer: str  # a card's `Answer`, or any text for a question


LIST_WAITING = Method("waiting.list", Nothing, WaitingList, Role.PANEL)
REPLY = Method("waiting.reply", Reply, Nothing, Role.PANEL)
# Goes to every panel, and to the service worker for the badge and the notification.
WAITING_CHANGED = Notice("waiting.changed", WaitingList, Role.HOST)
# A command is asked only about its own work, so it has no way to answer for anyone else.
ASK_TERMINAL = Method("waiting.ask", Waiting, Reply, Role.HOST)
