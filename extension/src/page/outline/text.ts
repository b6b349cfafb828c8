// Cuts a text node into the pieces that an outline can show and be resumed at.
import { type Box, measure } from "../dom/boxes";

const LONGEST_PIECE = 240;
const range = new Range();

export function boxOfText(node: Text): Box {
  range.selectNodeContents(node);
  return measure(range);
}

/** The offsets between which a long text is in view, out to whole words. */
export function offsetsInView(node: Text, box: Box, view: Box): [number, number] {
  const { data } = node;
  if (data.length <= LONGEST_PIECE) return [0, data.length];
  const firstWhere = (holds: (box: Box) => boolean) => {
    let [low, high] = [0, data.length];
    while (high - low > 8) {
      const middle = (low + high) >> 1;
      range.setStart(node, middle);
      range.setEnd(node, Math.min(data.length, middle + 16 + data.slice(middle, middle + 400).search(/\S/)));
      if (holds(measure(range))) high = middle;
      else low = middle;
    }
    return low;
  };
  const from = box.top < view.top ? firstWhere(({ bottom }) => bottom > view.top) : 0;
  const to = box.bottom > view.bottom ? firstWhere(({ top }) => top >= view.bottom) + 8 : data.length;
  return [from && cutNear(data, from), to < data.length ? cutNear(data, Math.min(to + 30, data.length)) : data.length];
}

/** A place at or before `at` that is inside no word, character or spaced-out number. */
function cutNear(text: string, at: number): number {
  if (at >= text.length) return text.length;
  for (let cut = at; cut > Math.max(at - 80, 0); cut--) {
    if (/\s/.test(text.charAt(cut - 1)) && !/\d.\d/s.test(text.slice(cut - 2, cut + 1))) return cut;
  }
  return /[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at;
}

/** Where the piece that starts at `from` ends. With `lines`, that is at the latest after the next line break. */
export function endOfPiece(text: string, from: number, to: number, lines: boolean): number {
  const end = to - from > LONGEST_PIECE ? cutNear(text, from + LONGEST_PIECE) : to;
  const lineEnd = lines ? text.slice(from, end).indexOf("\n") : -1;
  return lineEnd < 0 ? end : from + lineEnd + 1;
}
