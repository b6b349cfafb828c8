// The bytes of the PDF that this document shows. The browser's viewer lets no extension at its text.
import type { Bytes, TakeBytes } from "../../protocol.generated";
import type { Visit } from "../visit";
import { Failure } from "./engine";

const PIECE = 3 << 20;
let held: Blob | undefined;

async function fetchOwn(most: number, signal: AbortSignal): Promise<Blob> {
  // `same-origin` also refuses a redirect to a site that the user has not allowed.
  const response = await fetch(location.href, { cache: "force-cache", mode: "same-origin", signal }).catch(
    () => undefined,
  );
  if (!response?.ok || !response.body) {
    throw new Failure(
      "unreadable",
      "The site does not give this PDF a second time. Ask the user to save and attach it.",
    );
  }
  const refusal = new Failure("too_large", `A PDF may be at most ${most >> 20} MiB.`);
  const reader = response.body.getReader();
  const pieces: BlobPart[] = [];
  for (let size = 0; ; ) {
    if (Math.max(size, Number(response.headers.get("content-length"))) > most) {
      void reader.cancel();
      throw refusal;
    }
    const { value } = await reader.read();
    if (!value) return new Blob(pieces);
    pieces.push(value);
    size += value.length;
  }
}

export async function takeBytes({ start, most }: TakeBytes, visit: Visit): Promise<Bytes> {
  const file = start && held ? held : await fetchOwn(most, visit.signal);
  const more = start + PIECE < file.size;
  held = more ? file : undefined;
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(file.slice(start, start + PIECE));
  });
  return { data: String(reader.result).split(",")[1] ?? "", more };
}
