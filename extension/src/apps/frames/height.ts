// The height of a page in its card.
export const DEFAULT_HEIGHT = 240;
const LEAST_HEIGHT = 80;
export const MOST_HEIGHT = 1_200;

/**
 * Gives each height that a page asks for, within limits. A page of `100vh` plus a margin asks for the same amount more
 * each time it is resized, and so does a list that grows by a row. To tell them apart, a repeated step is given one
 * pixel too many: only a page that chases its frame adds that pixel to its next request, and is then ignored.
 */
export function heightFollower(): (asked: number) => number {
  let height = DEFAULT_HEIGHT;
  let step = 0;
  let repeats = 0;
  return (asked) => {
    const wanted = Math.min(MOST_HEIGHT, Math.max(LEAST_HEIGHT, Math.ceil(asked)));
    if (wanted === height) return height;
    repeats = wanted - height === step ? repeats + 1 : 0;
    step = wanted - height;
    if (repeats < 2) height = Math.min(MOST_HEIGHT, wanted + repeats);
    return height;
  };
}
