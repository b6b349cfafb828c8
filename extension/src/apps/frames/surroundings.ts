// The part of `hostContext` that only the browser knows.
import type { McpUiHostContext, McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";

export const darkness = matchMedia("(prefers-color-scheme: dark)");

const COLOURS = {
  "background-primary": "surface",
  "background-secondary": "sunken",
  "background-tertiary": "line",
  "background-inverse": "text",
  "background-info": "accent-soft",
  "background-success": "accent-soft",
  "background-warning": "attention-soft",
  "background-danger": "danger-soft",
  "text-primary": "text",
  "text-secondary": "muted",
  "text-tertiary": "muted",
  "text-inverse": "surface",
  "text-info": "accent",
  "text-success": "accent",
  "text-warning": "attention",
  "text-danger": "danger",
  "border-primary": "line-strong",
  "border-secondary": "line",
  "ring-primary": "accent",
};
const OTHERS = {
  "font-sans": "sans",
  "font-mono": "mono",
  "border-radius-md": "radius-small",
  "border-radius-lg": "radius",
};

let known: McpUiHostContext | undefined;

export function surroundings(): McpUiHostContext {
  const theme = darkness.matches ? "dark" : "light";
  if (known?.theme !== theme)
    known = {
      theme,
      styles: { variables: styleVariables() },
      locale: navigator.language,
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      userAgent: "Tabhand",
      platform: "desktop",
      deviceCapabilities: { touch: navigator.maxTouchPoints > 0, hover: matchMedia("(hover: hover)").matches },
    };
  return known;
}

/** Colours are resolved, since a page may draw with them on a canvas, where `light-dark()` means nothing. */
function styleVariables(): McpUiStyles {
  const probe = document.body.appendChild(document.createElement("span"));
  const style = getComputedStyle(probe);
  const variables: Record<string, string> = {};
  for (const [name, token] of Object.entries(COLOURS)) {
    probe.style.color = `var(--${token})`;
    variables[`--color-${name}`] = style.color;
  }
  for (const [name, token] of Object.entries(OTHERS)) variables[`--${name}`] = style.getPropertyValue(`--${token}`);
  probe.remove();
  return variables as McpUiStyles;
}
