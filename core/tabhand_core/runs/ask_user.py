from pydantic import Field, JsonValue

from tabhand_core.failure import Failure
from tabhand_core.protocol.approvals import Question
from tabhand_core.protocol.records import ResultRecord
from tabhand_core.sessions.naming import shorten
from tabhand_core.tools.tool import Arguments, Call, Result, Tool


class AskUserArguments(Arguments):
    question: str = Field(min_length=1, max_length=4_000)
    options: list[str] = Field(default=[], max_length=20)


async def _ask(arguments: AskUserArguments, call: Call) -> Result:
    answer = await call.ask(Question(text=arguments.question, options=arguments.options))
    if answer is None:
        raise Failure("no_user", "Nobody is there to answer. Do what you can, and end by saying what you need.")
    summary = f"Asked: {shorten(arguments.question, 120)}"
    if not answer.strip():
        return Result(["The user gave no answer here."], summary)
    # An option was written by the model, so choosing it does not make it the user's own text.
    if typed := answer not in arguments.options:
        call.job.user_words.append(call.scrub(answer))
    detail: dict[str, JsonValue] = {"question": arguments.question, "answer": answer, "typed": typed}
    return Result([f"The user answered: {answer}"], summary, detail=detail)


def typed_answer(result: ResultRecord) -> str:
    return str(result.detail["answer"]) if result.tool == ASK_USER.name and result.detail.get("typed") else ""


ASK_USER = Tool(
    "ask_user",
    "Ask the user and wait for the answer. Also to hand over a login or CAPTCHA.",
    AskUserArguments,
    _ask,
    audience="runs",
)
