// Approval cards and questions. They never take the focus, so that typing cannot answer one by accident.

import { useEffect, useId, useState } from "preact/hooks";
import type { Card, Question, Waiting } from "../../protocol.generated";
import { focusComposer } from "../composer/text-box";
import { counted, t, translated } from "../i18n";
import { reply, waiting } from "../state/shared";
import { announce, showFailure } from "../toast";
import { Button } from "../ui/Button";
import { TextField } from "../ui/Field";
import { Form } from "../ui/Form";
import { Icon } from "../ui/Icon";

/** This chat's own come first. */
export function WaitingCard({ session }: { session: string }) {
  const all = waiting.value;
  const first = all.find((each) => each.session === session) ?? all[0];
  return first ? <Asking key={first.id} what={first} own={first.session === session} more={all.length - 1} /> : null;
}

function Asking({ what, own, more }: { what: Waiting; own: boolean; more: number }) {
  const { ask } = what;
  const title = ask.kind === "approval" ? translated(`card_${ask.topic}`, ask.title) : ask.text;
  const id = useId();
  useEffect(() => announce(`${t("status_waiting")}. ${title}`), []);
  // The second half of a double click would land on the next card, which the user has not read.
  const answering = (answer: string) => (event: MouseEvent) => {
    if (event.detail > 1) return;
    focusComposer(); // the card is about to go
    reply(what, answer).catch(showFailure);
  };
  const notes = [!own && t("fromElsewhere"), more > 0 && counted("moreWaiting", more)].filter(Boolean);
  return (
    <section class="card" aria-labelledby={id}>
      {notes.length > 0 && <p class="muted small">{notes.join(" · ")}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="card-text" tabIndex={0}>
        <h2 id={id} class={ask.kind}>
          <Icon name={ask.kind === "approval" ? "shield" : "question"} />
          {title}
        </h2>
        {ask.kind === "approval" && <Lines card={ask} />}
      </div>
      {ask.kind === "approval" ? (
        <Choices card={ask} answering={answering} />
      ) : (
        <Options question={ask} answering={answering} />
      )}
      {ask.kind === "question" && !own && <WrittenAnswer what={what} />}
    </section>
  );
}

type Answering = (answer: string) => (event: MouseEvent) => void;

function Lines({ card }: { card: Card }) {
  return (
    <ul>
      {card.lines.map(({ text, quote }, at) => (
        <li key={at}>
          {text}
          {quote && <pre>{quote}</pre>}
        </li>
      ))}
    </ul>
  );
}

/** The two plain answers are buttons side by side. Those that last say beneath them what they lift. */
function Choices({ card, answering }: { card: Card; answering: Answering }) {
  const plain = card.choices.filter(({ answer }) => answer === "once" || answer === "no");
  const lasting = card.choices.filter((choice) => !plain.includes(choice));
  const id = useId();
  const shared = lasting.every(({ note }) => note === lasting[0]?.note) ? lasting[0]?.note : "";
  return (
    <>
      <div class="card-answers">
        {plain.map(({ answer }) => (
          <Button key={answer} kind={answer === "once" ? "primary" : undefined} onClick={answering(answer)}>
            {t(`answer_${answer}`)}
          </Button>
        ))}
      </div>
      {lasting.length > 0 && (
        <div class="card-lasting">
          {shared && (
            <p id={id} class="muted small">
              {t("ifRemembered")} {shared}
            </p>
          )}
          {lasting.map(({ answer, label, note }) => (
            <button key={answer} type="button" aria-describedby={shared ? id : undefined} onClick={answering(answer)}>
              <span>{translated(`answer_${answer}`, label)}</span>
              {note && !shared && <span class="muted small">{note}</span>}
            </button>
          ))}
        </div>
      )}
    </>
  );
}

function Options({ question, answering }: { question: Question; answering: Answering }) {
  if (!question.options.length) return null;
  return (
    <div class="card-options">
      {question.options.map((option, at) => (
        <Button key={at} onClick={answering(option)}>
          {option}
        </Button>
      ))}
    </div>
  );
}

/** The composer answers this chat's question, but not another's. */
function WrittenAnswer({ what }: { what: Waiting }) {
  const [text, setText] = useState("");
  return (
    <Form action={t("answer")} onSubmit={() => reply(what, text)}>
      <TextField label={t("yourAnswer")} required value={text} onChange={setText} />
    </Form>
  );
}
