// Sharp canvases, and text that fits.
import { theme } from "../shared/theme.mjs";
import { plotWidth, view } from "./view.mjs";
import { windows } from "./windows.mjs";

const characterWidths = new Map();

export function setFont(context, size, weight = 400) {
  context.font = `${weight} ${size}px ${theme.fontFamily}`;
}

/** Sizes and clears a canvas, and gives a context that counts in CSS pixels. */
export function freshContext(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.textBaseline = "middle";
  setFont(context, 12);
  return context;
}

/** Keeps further drawing off the labels, and off the margin if that is past a window. */
export function clipToTime(context, top, height) {
  context.beginPath();
  context.rect(view.left, top, windows.length ? plotWidth() : view.width, height);
  context.clip();
}

export function fillBox(context, colour, x, y, width, height) {
  context.fillStyle = colour;
  context.fillRect(x, y, width, height);
}

/** `text`, cut to `width` with an ellipsis. It measures characters once, in the ordinary font. */
export function fitted(context, text, width) {
  const ELLIPSIS_WIDTH = 11;
  let used = 0;
  let cut = 0;
  let at = 0;
  for (const character of text) {
    if (!characterWidths.has(character))
      characterWidths.set(character, context.measureText(character).width);
    used += characterWidths.get(character);
    at += character.length;
    if (used > width) return cut > 0 ? `${text.slice(0, cut)}…` : "";
    if (used <= width - ELLIPSIS_WIDTH) cut = at;
  }
  return text;
}
