/** The host's words, in which commands stand between backticks. */
export function Said({ text }: { text: string }) {
  return (
    <span class="said">
      {text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
    </span>
  );
}
