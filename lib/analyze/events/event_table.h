/* The tables of spans, samples, metadata and tracks, filled from the parts of a pass. */
#ifndef TRA_ANALYZE_EVENTS_EVENT_TABLE_H
#define TRA_ANALYZE_EVENTS_EVENT_TABLE_H

#include "model/filter.h"
#include "read/job.h"
#include "table/table.h"

typedef enum tra_content {
    TRA_CONTENT_SPANS,
    TRA_CONTENT_SAMPLES,
    TRA_CONTENT_METADATA,
    TRA_CONTENT_TRACKS,
    TRA_CONTENT_EDGES, /* from here, filled by tra_event_table_fill_whole() */
    TRA_CONTENT_DEFINITIONS,
} tra_content;

/* Numbers spans and tracks through a whole input, and follows who is whose parent. Zero it to
 * start. */
typedef struct tra_numbering {
    int64_t first_span, first_track; /* the ids of the first that the trace now holds */
    bool is_nested;
    TRA_VECTOR(int64_t) ancestors; /* the latest id at each depth */
    bool failed;
} tra_numbering;

/* A span that passed the filters. */
typedef struct tra_span_row {
    uint32_t span;
    int64_t id, parent_id, depth;
} tra_span_row;

/* Moves `position` past the next span that the filter keeps; false if there is none. */
bool tra_next_span_row(tra_numbering *numbering, tra_filter *filter, size_t *position,
                       tra_span_row *row);

/* The names of the contents, in order, then NULL. */
const char *const *tra_content_names(void);

/* What the "table" option asks for. */
TRA_CHECKED tra_error *tra_content_of(const tra_options *options, tra_content *content);

/* An empty table; with `has_value`, that of spans has a further column, "value", to be filled in.
 */
tra_table *tra_event_table_new(tra_content content, bool has_value);

void tra_event_table_add_spans(tra_table *table, const tra_trace *trace, int64_t first_track,
                               const tra_span_row *rows, size_t count);

void tra_event_table_add_tracks(tra_table *table, const tra_trace *trace, int64_t first_track,
                                size_t first, size_t end);

/* Adds up to `limit` rows that pass the filter, starting at `position` and moving it on. */
void tra_event_table_fill(tra_table *table, tra_content content, tra_numbering *numbering,
                          tra_filter *filter, size_t *position, size_t limit);

/* Whether its rows come all at once, rather than part by part. */
static inline bool tra_content_is_whole(tra_content content)
{
    return content >= TRA_CONTENT_EDGES;
}

/* Reads the job's input into the table of such a content. */
TRA_CHECKED tra_error *tra_event_table_fill_whole(tra_table *table, tra_content content,
                                                  tra_job *job);

#endif
