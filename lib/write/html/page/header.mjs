// Above the timeline: the title, the totals, the warnings, and a key to what is drawn.
import { byId, definitions, element } from "../shared/dom.mjs";
import { briefTime, counted, exactTime, grouped } from "../shared/format.mjs";
import { linkButton } from "./details.mjs";
import { CRITICAL_PATH, criticalPath, messages } from "./edges.mjs";
import { commands, data, starts, strings } from "./model.mjs";
import { searchFor, showMatch } from "./search.mjs";
import { repaint, view } from "./view.mjs";
import { timeInside, wholeRange, windows } from "./windows.mjs";

function totalTime() {
  const { from, to } = wholeRange;
  if (windows.length === 1) return ["In the window", BigInt(timeInside(windows[0], from, to))];
  const [first, last] = windows.length ? [from, to] : [data.first, data.last];
  return ["Total time", BigInt(last) - BigInt(first)];
}

function fillFacts() {
  const [term, total] = totalTime();
  const others = starts.length - commands.length;
  const left = data.spanCount > starts.length ? ` of ${grouped(data.spanCount)}` : "";
  const facts = definitions([
    [term, briefTime(Number(total))],
    ["Commands", commands.length ? grouped(commands.length) : ""],
    ["Spans", others || left ? grouped(starts.length) + left : ""],
  ]);
  facts[1].title = exactTime(total);
  byId("facts").append(...facts);
}

function fillNotes() {
  const add = (text, warns) => byId("notes").append(element("p", text, warns ? "warning" : ""));
  for (const note of data.notes) {
    // A note that starts with a file's name must keep its case.
    const text = strings[note.text].replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
    add(text, note.isWarning);
  }
  if (data.furtherWarnings) add(`And ${counted(data.furtherWarnings, "more warning")}`, true);
}

function addKey(className, ...parts) {
  const key = element("span", "", className);
  key.append(...parts);
  byId("legend").append(key);
}

function addWindowKey() {
  const [from, to] = [wholeRange.from, wholeRange.to].map(exactTime);
  const isShaded = windows.length > 1 || windows[0].length !== 2;
  const shading = isShaded ? "; shaded times are outside it" : "";
  addKey("window", `Only a window is shown, from ${from} to ${to}${shading}`);
}

function addMessageKey() {
  const toggle = linkButton("Hide", () => {
    view.showsMessages = !view.showsMessages;
    toggle.textContent = toggle.title = view.showsMessages ? "Hide" : "Show";
    repaint();
  });
  addKey("messages", `${counted(messages.length, "message")} `, toggle, byId("crowded"));
}

function showCriticalPath() {
  searchFor(CRITICAL_PATH);
  showMatch(criticalPath[0]);
}

function fillLegend() {
  if (windows.length) addWindowKey();
  if (data.isFiltered && !data.opensOnFiles) addKey("filtered", "Filters chose the spans");
  if (messages.length) addMessageKey();
  if (criticalPath.length) {
    const text = counted(criticalPath.length, "command");
    const among = windows.length || data.isFiltered ? " of the commands shown" : "";
    addKey("critical", `Critical path${among}: `, linkButton(text, showCriticalPath));
  }
}

export function fillHeader() {
  const title = strings[data.title] || "Timeline";
  document.title = byId("title").textContent = byId("title").title = title;
  fillFacts();
  fillNotes();
  fillLegend();
}
