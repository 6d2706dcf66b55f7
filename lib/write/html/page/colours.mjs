// The colour of each of the page's strings.
import { paletteIndex, styleColourOf, swatchIn, theme } from "../shared/theme.mjs";
import { strings } from "./model.mjs";

const paletteIndexes = new Int8Array(strings.length).fill(-1);

export function colourOf(name) {
  if (paletteIndexes[name] < 0) paletteIndexes[name] = paletteIndex(strings[name]);
  return theme.palette[paletteIndexes[name]];
}

export function swatch(name) {
  return swatchIn(styleColourOf(strings[name]));
}
