/* Which files can be compared in time, and how.
 *
 * Files with an origin share one clock, that of the earliest. Those without agree only with the
 * others of their format, if at all.
 */
#ifndef TRA_LINK_CLOCKS_H
#define TRA_LINK_CLOCKS_H

#include "base/diagnostics.h"
#include "model/trace.h"

/* Sets each file's `clock` and `shift_ns`, from its origin and `extent`. A file whose times would
 * not fit once shifted gets a clock of its own. */
void tra_link_clocks(tra_trace *trace);

/* Moves the events of each track by its entry in `shifts`; with none, by its file's shift. */
void tra_shift_events(tra_trace *trace, const int64_t *shifts);

/* Makes one timeline of a loaded trace: moves each file onto the common clock, warns of those that
 * may not line up, and renumbers links so that no two files share one. A file on its own is left as
 * it is. */
TRA_CHECKED tra_error *tra_align_files(tra_trace *trace, tra_diagnostics *diagnostics);

#endif
