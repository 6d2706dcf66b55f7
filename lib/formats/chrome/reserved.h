/* How the Chrome JSON that we write keeps what that format has no place for, so that it reads back
 * the same. Other viewers show the arguments and ignore the metadata events. */
#ifndef TRA_FORMATS_CHROME_RESERVED_H
#define TRA_FORMATS_CHROME_RESERVED_H

/* What the names of our own arguments and metadata events start with. */
#define TRA_CHROME_PREFIX "tra."

/* Arguments of a span, which reading removes. "detail" is the span's detail, as for Clang. */
#define TRA_CHROME_KIND "tra.kind"   /* a kind's name; default by category, else region */
#define TRA_CHROME_FLAGS "tra.flags" /* tra_flag bits */
#define TRA_CHROME_LINK "tra.link"   /* a positive integer */

/* A metadata event for a pid and tid, before that track's spans. Its arguments are all optional:
 *   queue, overlay, parallel   booleans, as in tra_track
 *   device, rank, slack_ns     integers
 *   host                       text
 *   section_of                 the pid of an earlier process that is really the same one
 *   parent                     the tid of an earlier track of this pid, to be drawn beneath
 *   lane_of                    the tid of an earlier track of this pid, which the spans belong to
 */
#define TRA_CHROME_TRACK "tra.track"

/* A metadata event for a pid, before the samples of one of its counters:
 *   counter        the counter events' name; their one argument is "value", and "dur" their length
 *   metric, unit   text; by default the metric is the counter's name
 *   mode           a tra_metric_mode
 *   device         an integer
 *   unmapped       a boolean, as in tra_series
 *   tid            the track of this pid that the samples belong to
 */
#define TRA_CHROME_METRIC "tra.metric"

/* A metadata event that comes first if the file has forks, so that a call tree knows to follow
 * them.
 */
#define TRA_CHROME_FORKS "tra.forks"

/* A flow event follows the span that it belongs to. Its category is the edge's kind, and so is its
 * name if the edge has none. */

/* The top-level key that gives the file's origin, as in PyTorch's traces. */
#define TRA_CHROME_ORIGIN "baseTimeNanoseconds"

#endif
