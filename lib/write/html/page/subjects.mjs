// What can be pointed at and selected. Each lies between the times `from` and `to`, and is one of:
//   { span }
//   { counter, sample }
//   { track, before, after }  a gap between two spans; either is -1 at the edge of what is known
//   { owner, isOutside }      a stretch outside the window, on a track or counter
import { bisect, data, ends, starts, trackOf } from "./model.mjs";
import { stretchAt, wholeRange, windowOf, withinWhole } from "./windows.mjs";

export function spanSubject(span) {
  return { span, owner: data.tracks[trackOf[span]], from: starts[span], to: ends[span] };
}

export function sampleSubject(counter, sample) {
  const [from, to] = [counter.starts[sample], counter.ends[sample]];
  return { counter, sample, owner: counter, from, to };
}

/** The gap around a time at which a track has no span on any row; instants do not end one. */
function gapAt(track, time, known) {
  const gap = { track, owner: track, before: -1, after: -1, from: known.from, to: known.to };
  let first = track.first;
  for (const size of track.rows) {
    const end = first + size;
    let after = bisect(first, end, (span) => starts[span] > time);
    let before = after - 1;
    while (before >= first && ends[before] === starts[before]) before--;
    while (after < end && ends[after] === starts[after]) after++;
    if (before >= first && ends[before] > time) return null;
    if (before >= first && ends[before] > gap.from)
      Object.assign(gap, { before, from: ends[before] });
    if (after < end && starts[after] < gap.to) Object.assign(gap, { after, to: starts[after] });
    first = end;
  }
  return gap;
}

/** What there is to say of a time at which a track or counter shows nothing; or null. */
export function emptinessAt(owner, time) {
  if (time < wholeRange.from || time > wholeRange.to) return null;
  const bounds = windowOf(owner.file);
  const stretch = bounds ? stretchAt(bounds, time) : wholeRange;
  const known = { from: withinWhole(stretch.from), to: withinWhole(stretch.to) };
  if (stretch.isOutside) return { owner, isOutside: true, ...known };
  return owner.end > owner.first ? gapAt(owner, time, known) : null;
}
