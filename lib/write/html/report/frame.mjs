// What pictures share: their shapes, and a plot with its axes. All of it scales with the window.
import { element } from "../shared/dom.mjs";
import { briefNumber, briefTime } from "../shared/format.mjs";
import { percent } from "./cells.mjs";

const MOST_TICKS = 5;
const MOST_LABELS = 8;

export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** A drawing that is stretched to fill its plot. */
export function drawing(width, height) {
  return shape("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" });
}

/** Sums and ticks, which no cell holds, as text. Microseconds are spelled as in the cells. */
export const timeText = (time) => briefTime(time).replace("µ", "u");
export const formatterOf = (column) => (column.isTime ? timeText : briefNumber);

export const tickLabel = (tick, format) =>
  tick ? format(tick).replace(/\.0+ | 0 (s|min)$/, " ").trim() : "0";

/** Round ticks from 0, of which the last is at or above `most`. */
export function roundTicks(most, isTime) {
  const unit = !isTime || most < 240e9 ? 1 : most < 4 * 3600e9 ? 60e9 : 3600e9;
  const least = Math.max(most / MOST_TICKS / unit, isTime ? 1 : Number.MIN_VALUE);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = unit * power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  return Array.from({ length: Math.max(Math.ceil(most / step), 1) + 1 }, (_, at) => at * step);
}

/** At most a handful of the items, evenly apart, by a power of two. */
export function thinned(items) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(items.length / MOST_LABELS)), 0);
  return items.filter((_, at) => at % step === 0);
}

function axis(className, side, labels) {
  const made = element("div", "", `axis ${className}`);
  made.classList.toggle("crowded", labels.length > MOST_LABELS / 2 + 1);
  for (const [share, text] of labels) {
    const label = element("span", text);
    label.style[side] = percent(share);
    made.append(label);
  }
  return made;
}

/** `across` and `up` are labels as [share of the axis, text]. */
export function framed(plot, across, up, title = "") {
  plot.classList.add("plot");
  const frame = element("div", "", "frame");
  frame.append(axis("up", "bottom", up), plot, axis("across", "left", across));
  if (title) frame.append(element("p", title, "axis-title"));
  return frame;
}

/** Rules the plot at each tick, and gives the labels for `framed`. */
export function ruled(plot, ticks, format) {
  return ticks.map((tick, at) => {
    const share = at / (ticks.length - 1);
    const rule = element("div", "", "rule");
    rule.style.bottom = percent(share);
    plot.prepend(rule);
    return [share, tickLabel(tick, format)];
  });
}
