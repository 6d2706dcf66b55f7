/* What removing each #include line would save.
 *
 * A trace shows only the first include of a header, so a unit's graph is taken from the #include
 * lines of its files on disk, with a node for each file and each line. Removing a line saves the
 * self time of the headers that it dominates: those that every way from the source reaches through
 * it. A line that #if disables still counts as a way, which errs toward no saving.
 */
#ifndef TRA_ANALYZE_BUILD_INCLUDES_H
#define TRA_ANALYZE_BUILD_INCLUDES_H

#include "link/build_folder.h"

typedef struct tra_includes tra_includes;

/* NULL when out of memory. */
tra_includes *tra_includes_new(const tra_build_folder *folder, const tra_options *options);

/* One thread at a time adds a unit, which the graph's `step` compiled. Between these two it gives
 * the self time of each header of the trace. */
void tra_includes_begin_unit(tra_includes *includes, const tra_step *step);
void tra_includes_add_time(tra_includes *includes, tra_text header, uint64_t self);
TRA_CHECKED tra_error *tra_includes_end_unit(tra_includes *includes);

/* Tells of the units that were left out because a file of theirs is gone. */
void tra_includes_warn(const tra_includes *includes, tra_diagnostics *diagnostics);

typedef struct tra_include_saving {
    tra_text includer, included;
    int64_t line, units;
    tra_int128 saving_ns;
} tra_include_saving;

/* The lines are numbered in no particular order, and most save nothing. */
size_t tra_includes_count(const tra_includes *includes);
tra_include_saving tra_includes_get(const tra_includes *includes, size_t line);

/* Whether the path is where compilers and package managers keep headers. */
bool tra_is_system_path(tra_text path);

void tra_includes_free(tra_includes *includes);

#endif
