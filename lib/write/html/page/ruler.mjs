// Above the rows: an overview of the whole trace, and the time axis.
import { byId } from "../shared/dom.mjs";
import { briefTime, exactTime, tickText } from "../shared/format.mjs";
import { theme } from "../shared/theme.mjs";
import { criticalColour } from "./arrows.mjs";
import { fillBox, freshContext, setFont } from "./canvas.mjs";
import { criticalPath } from "./edges.mjs";
import { commands, ends, starts } from "./model.mjs";
import { shadeOutside } from "./shading.mjs";
import { plotWidth, view, xOf } from "./view.mjs";
import { wholeRange, windows, withinWhole } from "./windows.mjs";

const OVERVIEW_HEIGHT = 32;
const AXIS_HEIGHT = 24;

let activity = new Float64Array(0);

/** Per pixel, how many commands (or else spans) are open on average, as a share of the most. */
function measureActivity(width) {
  const changes = new Float64Array(width + 2);
  const scale = width / (wholeRange.to - wholeRange.from);
  const step = (time, by) => {
    const x = (withinWhole(time) - wholeRange.from) * scale;
    changes[Math.floor(x)] += by * (1 - (x % 1));
    changes[Math.floor(x) + 1] += by * (x % 1);
  };
  for (const span of commands.length ? commands : starts.keys()) {
    step(starts[span], 1);
    step(ends[span], -1);
  }
  let open = 0;
  const levels = changes.subarray(0, width).map((change) => (open += change));
  const most = Math.max(...levels);
  return levels.map((level) => (most > 0 ? level / most : 0));
}

/** Its commands may all be on lanes that are off the screen. */
function underlineCriticalPath(context) {
  const colour = criticalColour();
  for (const span of criticalPath) {
    const [from, to] = [starts[span], ends[span]].map((time) => xOf(withinWhole(time), wholeRange));
    fillBox(context, colour, from, OVERVIEW_HEIGHT - 4, Math.max(to - from - 1, 1), 4);
  }
}

function paintOverview() {
  const context = freshContext(byId("overview"), view.width, OVERVIEW_HEIGHT);
  if (activity.length !== plotWidth()) activity = measureActivity(plotWidth());
  const [left, right] = [xOf(view.from, wholeRange), xOf(view.to, wholeRange)];
  const tallest = OVERVIEW_HEIGHT - 6;
  context.globalAlpha = 0.4;
  activity.forEach((level, at) => {
    const x = view.left + at;
    const height = level > 1e-9 ? Math.max(level * tallest, 1) : 0;
    const colour = x + 1 >= left && x <= right ? theme.accent : theme.faint;
    fillBox(context, colour, x, OVERVIEW_HEIGHT - 1 - height, 1, height);
  });
  context.globalAlpha = 1;
  if (windows.length === 1) shadeOutside(context, windows[0], 0, OVERVIEW_HEIGHT, wholeRange);
  fillBox(context, theme.line, view.left, OVERVIEW_HEIGHT - 1, plotWidth(), 1);
  underlineCriticalPath(context);
  if (right - left < plotWidth() - 0.5) {
    fillBox(context, theme.wash, left, 0, right - left, OVERVIEW_HEIGHT);
    for (const x of [left, right]) fillBox(context, theme.accent, x - 0.5, 0, 1, OVERVIEW_HEIGHT);
  }
  if (view.marked) {
    const [from, to] = view.marked.map((time) => xOf(time, wholeRange));
    fillBox(context, theme.wash, from, 0, to - from, OVERVIEW_HEIGHT);
  }
}

/** The visible ticks, at round times far enough apart for their text. */
export function findTicks() {
  const perPixel = (view.to - view.from) / plotWidth();
  const room = (step) => 36 + 7 * tickText(BigInt(Math.ceil(view.to)), step, view.to).length;
  let step = 1n;
  for (let turn = 0; Number(step) < room(step) * perPixel; turn++)
    step = turn % 3 === 1 ? (step * 5n) / 2n : step * 2n;
  const ticks = [];
  const first = ((BigInt(Math.ceil(view.from)) + step - 1n) / step) * step;
  for (let time = first; Number(time) <= view.to; time += step)
    ticks.push({ x: Math.round(xOf(Number(time))), text: tickText(time, step, view.to) });
  return ticks;
}

function describeRange() {
  if (!view.marked) return `${briefTime(view.to - view.from)} in view`;
  return `${exactTime(Math.round(Math.abs(view.marked[1] - view.marked[0])))} marked`;
}

export function paintRuler(ticks) {
  paintOverview();
  const context = freshContext(byId("axis"), view.width, AXIS_HEIGHT);
  setFont(context, 11);
  for (const { x, text } of ticks) {
    fillBox(context, theme.line, x, 6, 1, AXIS_HEIGHT);
    context.fillStyle = theme.faint;
    if (x + 5 + context.measureText(text).width < view.width) context.fillText(text, x + 5, 13);
  }
  byId("range").textContent = describeRange();
}
