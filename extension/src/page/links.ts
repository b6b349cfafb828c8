// The addresses that a page links to. Going to one of them sends nothing that the model composed.
import { queryAll } from "./dom/tree";
import type { PageHandlers } from "./visit";

const MOST_LINKS = 10_000;
const LONGEST_URL = 4_096;

export const linkHandlers = {
  "page.links": () => {
    const links = queryAll("a[href], area[href]") as HTMLAnchorElement[];
    const urls = new Set(
      links.map(({ href }) => href).filter((url) => /^https?:/.test(url) && url.length < LONGEST_URL),
    );
    return { urls: [...urls].slice(0, MOST_LINKS) };
  },
} satisfies PageHandlers;
