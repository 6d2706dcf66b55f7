// Light and dark, and the colour of each name.
import { byId, element } from "./dom.mjs";
import { strings } from "./model.mjs";

/** The style sheet's colours and font, for the canvases. */
export const theme = { spanInk: "#10151b" };

const hashes = new Uint32Array(strings.length);

/** Depends on nothing but the name, so that it is the same in every trace. */
function paletteIndex(name) {
  if (!hashes[name]) {
    const text = strings[name];
    let hash = 2166136261;
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
    hashes[name] = hash;
  }
  return hashes[name] % theme.palette.length;
}

export function colourOf(name) {
  return theme.palette[paletteIndex(name)];
}

export function swatch(name) {
  const made = element("span", "", "swatch");
  made.style.background = `var(--colour-${paletteIndex(name)})`;
  return made;
}

export function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

export function applyTheme(dark) {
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
