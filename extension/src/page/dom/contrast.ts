// Whether text stands out from what is behind it. In doubt it does: losing real text is the worse mistake.
import { type Box, boxOf, centreOf } from "./boxes";
import { perReading } from "./memo";
import { childrenOf, lineage, parentOf } from "./tree";

type Colour = [red: number, green: number, blue: number, alpha: number];

const LEAST_DIFFERENCE = 12; // of 255, in any channel
const PICTURES = /^(img|picture|video|canvas|svg|iframe|object|embed)$/;
const MOST_NEIGHBOURS = 60;

export const styleOf = perReading((element: Element) => getComputedStyle(element));

let palette: OffscreenCanvasRenderingContext2D | null | undefined;

/** Computed colours come in many notations, and a canvas reads them all. */
const colourOf = perReading((css: string): Colour => {
  if (css.startsWith("rgb")) {
    const [red = 0, green = 0, blue = 0, alpha = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [];
    return [red, green, blue, alpha];
  }
  palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!palette) return [0, 0, 0, 1];
  palette.clearRect(0, 0, 1, 1);
  palette.fillStyle = css;
  palette.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = palette.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
});

function over([red, green, blue, alpha]: Colour, ground: Colour): Colour {
  const mix = (top: number, below: number) => top * alpha + below * (1 - alpha);
  return [mix(red, ground[0]), mix(green, ground[1]), mix(blue, ground[2]), 1];
}

function differs(ink: Colour, ground: Colour): boolean {
  const apart = Math.max(Math.abs(ink[0] - ground[0]), Math.abs(ink[1] - ground[1]), Math.abs(ink[2] - ground[2]));
  return apart * ink[3] >= LEAST_DIFFERENCE;
}

const groundOf: (element: Element | null) => Colour = perReading((element) => {
  if (!element) return canvasColour();
  const own = colourOf(styleOf(element).backgroundColor);
  if (own[3] === 1) return own;
  const below = groundOf(parentOf(element));
  return own[3] ? over(own, below) : below;
});

function canvasColour(): Colour {
  const meta = document.head?.querySelector<HTMLMetaElement>("meta[name=color-scheme]")?.content ?? "";
  const schemes = styleOf(document.documentElement).colorScheme.replace("normal", meta);
  const dark = schemes.includes("dark") && (!schemes.includes("light") || prefersDark());
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

function prefersDark(): boolean {
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

/** For text that is drawn in this style, on the element's ground. */
export function standsOut(style: CSSStyleDeclaration, element: Element): boolean {
  return differs(colourOf(style.webkitTextFillColor), over(colourOf(style.backgroundColor), groundOf(element)));
}

/** For the element's own text, which is drawn in `box`. */
export function blendsIn(element: Element, box: Box): boolean {
  const style = styleOf(element);
  const paint = element instanceof SVGElement ? style.fill : style.webkitTextFillColor;
  if (paint.startsWith("url")) return false;
  const ink = colourOf(paint === "none" ? "rgba(0, 0, 0, 0)" : paint);
  if (differs(ink, groundOf(element))) return false;
  if (style.textShadow !== "none" || Number.parseFloat(style.webkitTextStrokeWidth) > 0) return false;
  if (ink[3] < 0.05) return ![...lineage(element)].some((at) => styleOf(at).backgroundClip.includes("text"));
  return !hasOtherGround(element, ink, centreOf(box));
}

/** Light text often lies on a picture or a shape that is not its ancestor's colour. */
function hasOtherGround(element: Element, ink: Colour, point: [number, number]): boolean {
  let inner: Element | undefined;
  for (const at of lineage(element)) {
    const style = styleOf(at);
    if (style.backgroundImage !== "none" || style.boxShadow.includes("inset")) return true;
    if (["::before", "::after"].some((pseudo) => isBackdrop(getComputedStyle(at, pseudo), ink))) return true;
    if (neighboursIn(at).some((other) => other !== inner && paintsAt(other, ink, point))) return true;
    if (colourOf(style.backgroundColor)[3] === 1 && holds(boxOf(at), point)) return false;
    inner = at;
  }
  // A frame with no ground of its own shows its parent's.
  return window !== window.top && colourOf(styleOf(document.body ?? element).backgroundColor)[3] < 1;
}

function isBackdrop(style: CSSStyleDeclaration, ink: Colour): boolean {
  return style.content !== "none" && style.position !== "static" && paints(style, ink);
}

function paints(style: CSSStyleDeclaration, ink: Colour): boolean {
  return style.backgroundImage !== "none" || differs(colourOf(style.backgroundColor), ink);
}

const neighboursIn = perReading((element: Element) =>
  childrenOf(element)
    .filter((child) => child instanceof Element)
    .slice(0, MOST_NEIGHBOURS),
);

function holds(box: Box, [x, y]: [number, number]): boolean {
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}

function paintsAt(element: Element, ink: Colour, point: [number, number]): boolean {
  const box = boxOf(element);
  if (holds(box, point)) {
    if (PICTURES.test(element.localName) || element instanceof SVGGeometryElement) return true;
    if (paints(styleOf(element), ink)) return true;
  } else if (box.bottom > box.top || styleOf(element).display === "none") return false;
  return neighboursIn(element).some((child) => paintsAt(child, ink, point));
}
