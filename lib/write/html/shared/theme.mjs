// Light and dark, and the colour of each name.
import { byId, element } from "./dom.mjs";

/** The style sheet's colours and font, for the canvases. */
export const theme = { spanInk: "#10151b" };

/** A name's place in the palette. It depends on nothing else, so it is the same on every page. */
export function paletteIndex(text) {
  let hash = 2166136261;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  return (hash >>> 0) % theme.palette.length;
}

/** A small square in a colour of the style sheet. */
export function swatchIn(colour) {
  const made = element("span", "", "swatch");
  made.style.background = colour;
  return made;
}

/** The colour of a name for a style, where it follows the theme. */
export function styleColourOf(text) {
  return `var(--colour-${paletteIndex(text)})`;
}

function applyTheme(dark) {
  const root = document.documentElement;
  root.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  const style = getComputedStyle(document.body);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  for (const name of ["paper", "band", "line", "grid", "ink", "faint", "accent", "wash"])
    theme[name] = read(name);
  theme.mutedSpan = read("muted-span");
  theme.palette = read("palette").split(/\s+/);
  theme.palette.forEach((colour, index) => root.style.setProperty(`--colour-${index}`, colour));
  theme.fontFamily = style.fontFamily;
}

/** Follows the system's theme and the button #theme, and calls `onChange` after each change. */
export function followTheme(onChange = () => {}) {
  const prefersDark = window.matchMedia("(prefers-color-scheme: dark)");
  const change = (dark) => {
    applyTheme(dark);
    onChange();
  };
  applyTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => change(prefersDark.matches));
  byId("theme").addEventListener("click", () =>
    change(document.documentElement.dataset.theme !== "dark"));
}
