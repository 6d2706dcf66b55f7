/* The reader handle, and the event that it lends. */
#ifndef TRA_ANALYZE_EVENTS_READER_H
#define TRA_ANALYZE_EVENTS_READER_H

#include "analyze/events/event_table.h"
#include "analyze/events/late_links.h"
#include "read/pass.h"

#include <traceanalysis/reader.h>

#include <pthread.h>

struct tra_event {
    const tra_trace *trace;
    const tra_sample *sample; /* or NULL for a span */
    tra_span_row row;
    int64_t first_track;
};

struct tra_reader {
    atomic_size_t references;
    tra_job job;
    tra_pass pass;
    bool waits_for_links; /* the pass has only its needs, as late links must be found first */
    bool spares_links;
    tra_cursor cursor;
    size_t next_part;
    tra_content content;
    bool has_ended, has_failed;
    size_t rows_left; /* under the "top" option */
    tra_numbering numbering;
    tra_late_links late_links;
    size_t next_span, next_sample, next_metadata, next_track; /* in the cursor's trace */
    tra_event event;
    tra_table *tracks; /* of the parts that have ended */
    size_t omitted_rows;
    pthread_mutex_t export_lock; /* held while an Arrow stream reads; guards the next */
    bool is_export_cancelled;
};

/* Adds a reference; tra_reader_free() drops one. */
tra_reader *tra_reader_share(tra_reader *reader);

/* A table with the columns of tra_reader_next_table() and no rows; NULL when out of memory. */
tra_table *tra_reader_empty_table(const tra_reader *reader);

/* For a writer that shows neither arguments nor links, which then need not be decoded. */
void tra_reader_spare_hidden_columns(tra_reader *reader);

/* Whether some part is not yet decoded to its end. */
bool tra_reader_has_unread_input(const tra_reader *reader);

/* Reads to the end, counting the rows that the "top" option left out. */
TRA_CHECKED tra_error *tra_reader_count_rest(tra_reader *reader, size_t *rows);

/* As tra_job_tell_origin(), with the warnings so far. */
TRA_CHECKED bool tra_reader_tell_origin(const tra_reader *reader, tra_origin *origin);

/* The tra_want bits for a table of this content. */
uint32_t tra_content_wants(const tra_job *job, tra_content content);

#endif
