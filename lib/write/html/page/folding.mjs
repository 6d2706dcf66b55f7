// Folding headings and tracks, and bringing into view what is asked for.
import { allGroups, isShut } from "./layout.mjs";
import { data, isCommand } from "./model.mjs";
import {
  HIT_SLOP, arrangeRows, panBy, plotWidth, rowsOf, scrollToRow, scroller, view, xOf, zoomTo,
} from "./view.mjs";
import { withinWhole } from "./windows.mjs";

/** What is folded, but open for as long as something in it is being shown. */
let opened = [];

function keepOpen(foldables) {
  if (!opened.length && !foldables.length) return;
  for (const foldable of opened) foldable.isOpened = false;
  for (const foldable of (opened = foldables)) foldable.isOpened = true;
  arrangeRows();
}

export function closeOpened() {
  keepOpen([]);
}

/** The heading that a row is, or the deep track that it is part of. */
export function foldableOf({ group, label }) {
  return group || (label && label.foldable);
}

export function toggleFold(foldable) {
  Object.assign(foldable, { isFolded: !isShut(foldable), isOpened: false });
  // A track folded from its middle would otherwise leave the screen.
  scroller.scrollTop = Math.min(scroller.scrollTop, rowsOf({ owner: foldable })[0].y);
  arrangeRows();
}

const deepTracks = data.tracks.filter((track) => track.rows.length > 1);

/** What "Fold all" folds. Under a single heading, as in a build, that would leave nothing. */
export const foldedTogether = allGroups.length > 1 ? allGroups : deepTracks;

export function isAllFolded() {
  return foldedTogether.every((foldable) => foldable.isFolded);
}

export function toggleAllFolds() {
  if (view.showsFiles) return;
  const folds = !isAllFolded();
  for (const foldable of folds ? foldedTogether : [...allGroups, ...deepTracks])
    Object.assign(foldable, { isFolded: folds, isOpened: false });
  arrangeRows();
}

/** The folded heading and track that hide a subject among the lanes. */
function foldsOver({ owner, span }) {
  const isBelowTop = span !== undefined && span >= owner.first + owner.rows[0];
  return [owner.group, isBelowTop && owner].filter((foldable) => foldable && foldable.isFolded);
}

/** Whether the view and the folds that the user chose give the subject a row. */
export function isInSight(subject) {
  if (view.showsFiles) return subject.span !== undefined && isCommand(subject.span);
  return foldsOver(subject).length === 0;
}

export function chooseView(showsFiles) {
  view.showsFiles = showsFiles;
  arrangeRows();
}

function revealTimes(subject, mayZoom) {
  const [from, to] = [subject.from, subject.to].map(withinWhole);
  const [left, right] = [xOf(from), xOf(to)];
  const isTooWide = right - left > plotWidth() + 0.5;
  if (mayZoom && right > left && right - left < HIT_SLOP) zoomTo(subject, 20);
  else if (mayZoom && isTooWide) zoomTo(subject);
  else if (isTooWide ? to < view.from || from > view.to : from < view.from || to > view.to)
    panBy((left + right - plotWidth()) / 2 - view.left);
}

/** Scrolls, pans and zooms as little as makes a subject, or just an { owner }, plain to see. */
export function reveal(subject, mayZoom = true) {
  if (view.showsFiles && !isInSight(subject)) chooseView(false);
  keepOpen(view.showsFiles ? [] : foldsOver(subject));
  scrollToRow(rowsOf(subject)[0]);
  if (subject.from !== undefined) revealTimes(subject, mayZoom);
}
