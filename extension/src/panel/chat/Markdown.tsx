import { useLayoutEffect, useRef } from "preact/hooks";
import type { LiveTurn } from "../state/live-turn";
import { Prose } from "./prose";

/** `source` is finished HTML from the host, or a turn that is streaming and whose record will take its place. */
export function Markdown({ session, source }: { session: string; source: string | LiveTurn }) {
  const root = useRef<HTMLDivElement>(null);
  const drawn = useRef<Prose>(null);
  useLayoutEffect(() => {
    drawn.current ??= new Prose(root.current as HTMLElement, session);
    const prose = drawn.current;
    if (typeof source === "string") return prose.replace(source);
    prose.replace("");
    let seen = 0;
    return source.html.subscribe(({ settled, tail }) => {
      prose.stream(settled.slice(seen).join(""), tail);
      seen = settled.length;
    });
  }, [source]);
  useLayoutEffect(() => () => drawn.current?.replace(""), []);
  return <div ref={root} class="markdown" />;
}
