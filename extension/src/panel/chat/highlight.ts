// Colours a code block once it is near the screen.

const MOST_CHARS = 20_000; // a longer block stays plain, since laying out its spans would stall the panel

let worker: Worker | undefined;

export function languageOf(code: Element): string {
  return /language-(\S+)/.exec(code.className)?.[1] ?? "";
}

/** Gives a function that stops waiting. */
export function highlightWhenSeen(code: HTMLElement): () => void {
  const sight = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sight.disconnect();
    highlight(code);
  });
  if (languageOf(code) && code.textContent.length <= MOST_CHARS) sight.observe(code);
  return () => sight.disconnect();
}

function highlight(code: HTMLElement): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data: html }: MessageEvent<string>) => {
    port1.close();
    if (html) code.innerHTML = html; // highlight.js escapes the text that it is given
  };
  worker ??= new Worker("highlighter.js");
  worker.postMessage({ code: code.textContent, language: languageOf(code) }, [port2]);
}
