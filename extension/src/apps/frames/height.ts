// The height of a page in its card.
export const DEFAULT_HEIGHT = 240;
export const LEAST_HEIGHT = 80;
export const MOST_HEIGHT = 1_200;
const MOST_ECHOES = 2;

/**
 * Gives each height that a page asks for, within limits. A page of `100vh` plus a margin asks for the same amount more
 * each time it is resized; such echoes are followed twice, and then ignored.
 */
export function heightFollower(): (asked: number) => number {
  let height = DEFAULT_HEIGHT;
  let step = 0;
  let echoes = 0;
  let refusedAt = 0;
  return (asked) => {
    const wanted = Math.min(MOST_HEIGHT, Math.max(LEAST_HEIGHT, Math.ceil(asked)));
    if (wanted === height || wanted === refusedAt) return height;
    echoes = wanted - height === step ? echoes + 1 : 0;
    step = wanted - height;
    refusedAt = echoes >= MOST_ECHOES ? wanted : 0;
    if (!refusedAt) height = wanted;
    return height;
  };
}
