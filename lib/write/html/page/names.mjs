// What spans, files and tracks are called where there is little room.
import { commands, data, isCommand, spans, strings } from "./model.mjs";

const PATH = /^(?:[A-Za-z]:)?[^<>(){}":\n]*[/\\][^<>(){}":\n/\\]+$/;

function sortedInto(items, keyOf) {
  const lists = new Map();
  for (const item of items) {
    if (!lists.has(keyOf(item))) lists.set(keyOf(item), []);
    lists.get(keyOf(item)).push(item);
  }
  return [...lists.values()];
}

/** Goes up through the folders of paths that look alike so far, and keeps those that differ. */
function tellApart(paths, depth) {
  if (paths.length < 2 || paths.every(({ parts }) => depth >= parts.length)) return;
  const lists = sortedInto(paths, ({ parts }) => parts[depth]);
  for (const path of lists.length > 1 && depth > 0 ? paths : []) {
    if (depth >= path.parts.length) continue;
    path.short = `${path.parts[depth]}${depth > path.depth + 1 ? "/…/" : "/"}${path.short}`;
    path.depth = depth;
  }
  for (const list of lists) tellApart(list, depth + 1);
}

function findShortPaths() {
  const details = new Set([...spans.detail, ...data.byDetail.entries.map(({ detail }) => detail)]);
  const files = [...details].filter((detail) => data.isBuild && PATH.test(strings[detail]));
  const paths = [...new Set([...commands.map((span) => spans.name[span]), ...files])].map((id) => {
    const parts = strings[id].split(/[/\\]/).reverse();
    return { id, parts, short: parts[0], depth: 0 };
  });
  tellApart(paths, 0);
  return new Map(paths.map(({ id, short }) => [id, short]));
}

const shortPaths = findShortPaths();

/** One of the page's strings; if a build's file, with only the folders that tell it from others. */
export function shortText(id) {
  return shortPaths.get(id) || strings[id];
}

/** What is written on a span. */
export function captionOf(span) {
  if (isCommand(span)) return shortText(spans.name[span]);
  const name = strings[spans.name[span]];
  return spans.detail[span] ? `${name}  ${shortText(spans.detail[span])}` : name;
}

export function trackName(track) {
  return strings[track.name] || (track.tid === undefined ? "track" : `thread ${track.tid}`);
}

/** A track's name after that of its heading. */
export function trackPath(track) {
  const { title, rankName } = track.group;
  const name = trackName(track);
  return [rankName, name.startsWith(title) ? "" : title, name].filter(Boolean).join(" › ");
}
