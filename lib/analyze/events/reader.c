#include "analyze/events/reader.h"

#include "analyze/events/edges.h"
#include "link/endpoints.h"
#include "link/load.h"
#include "read/files.h"
#include "read/scan.h"

enum {
    /* A table ends at about so many rows or bytes of text, checked every FILL_ROWS. */
    TABLE_ROWS = 65536,
    TABLE_BYTES = 1 << 20,
    FILL_ROWS = 4096,
};

uint32_t tra_content_wants(const tra_job *job, tra_content content)
{
    if (content == TRA_CONTENT_SPANS)
        return tra_job_wants(job) & ~(uint32_t)TRA_WANT_SAMPLES;
    if (content == TRA_CONTENT_TRACKS)
        return TRA_WANT_SPANS | TRA_WANT_SAMPLES;
    return content == TRA_CONTENT_SAMPLES ? TRA_WANT_SAMPLES : 0;
}

static tra_error *start(tra_reader *self)
{
    tra_job *job = &self->job;
    const tra_options *options = &job->options;
    TRA_TRY(tra_content_of(options, &self->content));
    if (self->content == TRA_CONTENT_EDGES)
        TRA_TRY(tra_edge_table_find_files(job));
    TRA_TRY(tra_job_find_windows(job));
    bool nests = options->nesting || tra_filters_test_tracks(options);
    self->pass.needs = (tra_needs){.wants = options->table ? tra_content_wants(job, self->content)
                                                           : tra_job_wants(job),
                                   .nests = nests,
                                   .warns_if_all_dropped = true};
    if (!nests && self->content <= TRA_CONTENT_SAMPLES)
        self->pass.needs.wants |= TRA_WANT_STEADY_NAMES;
    self->numbering.is_nested = nests;
    self->tracks = tra_event_table_new(TRA_CONTENT_TRACKS, false);
    TRA_TRY(tra_table_status(self->tracks));
    self->rows_left = options->top ? (size_t)options->top : SIZE_MAX;
    if (tra_content_is_whole(self->content))
        return NULL;
    if (nests && self->content == TRA_CONTENT_SPANS)
        TRA_TRY(tra_late_links_check(&self->late_links, job, &self->waits_for_links));
    return self->waits_for_links ? NULL : tra_pass_begin(&self->pass, job, self->pass.needs, nests);
}

static tra_error *begin_after_links(tra_reader *self)
{
    self->waits_for_links = false;
    if (!self->spares_links)
        TRA_TRY(tra_late_links_find(&self->late_links, &self->job));
    return tra_pass_begin(&self->pass, &self->job, self->pass.needs, true);
}

tra_error *tra_reader_open(tra_input *input, const tra_options *options, tra_reader **reader)
{
    TRA_REQUIRE_OUTPUT(reader);
    tra_reader *self = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    atomic_init(&self->references, 1);
    self->export_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tra_error *error = tra_job_begin(&self->job, input, options);
    if (!error)
        error = start(self);
    if (error) {
        tra_reader_free(self);
        return error;
    }
    self->job.input = NULL;
    *reader = self;
    return NULL;
}

static tra_error *close_part(tra_reader *self, tra_error *error)
{
    size_t file = self->cursor.part->file;
    error = tra_cursor_close(&self->cursor, &self->pass, error);
    tra_diagnostics_absorb(&self->job.diagnostics, &self->cursor.diagnostics, file,
                           self->next_part);
    return error;
}

/* Replaces the events in hand with the next batch, or the next whole part. */
static tra_error *decode_more(tra_reader *self)
{
    tra_cursor *cursor = &self->cursor;
    tra_trace *trace = &cursor->trace;
    if (self->waits_for_links)
        TRA_TRY(begin_after_links(self));
    self->numbering.first_span += (int64_t)trace->spans.count;
    self->next_span = self->next_sample = 0;
    tra_trace_clear_events(trace);
    tra_error *unreadable = NULL;
    if (!cursor->part && self->next_part == self->pass.parts.count) {
        self->has_ended = true;
        tra_filter_tally_merge(&self->pass.tally, &cursor->filter.tally);
        return tra_pass_conclude(&self->pass);
    }
    if (!cursor->part) {
        self->numbering.first_track += (int64_t)trace->tracks.count;
        self->next_metadata = self->next_track = 0;
        unreadable = tra_cursor_open(cursor, &self->pass, self->next_part++);
    }
    for (bool goes_on = true; !unreadable && goes_on;) {
        TRA_TRY(tra_job_poll(&self->job));
        unreadable = tra_cursor_step(cursor, &self->pass);
        goes_on = self->pass.is_held && !cursor->decoding.is_done;
    }
    if (unreadable) {
        tra_trace_clear_events(trace);
        trace->metadata.count = 0;
        self->next_track = trace->tracks.count;
    } else if (cursor->decoding.is_done) {
        TRA_TRY(tra_resolve_endpoints(trace, &(int64_t){0}));
        TRA_TRY(tra_late_links_apply(&self->late_links, self->next_part - 1, trace));
        tra_event_table_add_tracks(self->tracks, trace, self->numbering.first_track, 0,
                                   trace->tracks.count);
        TRA_TRY(tra_table_status(self->tracks));
    }
    return unreadable || cursor->decoding.is_done ? close_part(self, unreadable) : NULL;
}

static tra_error *note_failure(tra_reader *self, tra_error *error)
{
    if (!error && (self->numbering.failed || self->job.diagnostics.failed))
        error = tra_error_memory();
    self->has_failed |= error != NULL;
    return error;
}

static tra_error *check_usable(const tra_reader *self)
{
    return self->has_failed
               ? tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "the reader has failed already")
               : NULL;
}

static bool take_event(tra_reader *self)
{
    tra_filter *filter = &self->cursor.filter;
    const tra_trace *trace = &self->cursor.trace;
    uint32_t wants = self->pass.needs.wants;
    self->event = (tra_event){.trace = trace, .first_track = self->numbering.first_track};
    if ((wants & TRA_WANT_SPANS) && trace->spans.count &&
        tra_next_span_row(&self->numbering, filter, &self->next_span, &self->event.row))
        return true;
    while ((wants & TRA_WANT_SAMPLES) && self->next_sample < trace->samples.count) {
        self->event.sample = &trace->samples.items[self->next_sample++];
        if (tra_filter_sample(filter, self->event.sample))
            return true;
    }
    return false;
}

tra_error *tra_reader_next_event(tra_reader *reader, const tra_event **event)
{
    TRA_REQUIRE_OUTPUT(event);
    TRA_REQUIRE(reader);
    TRA_TRY(check_usable(reader));
    while (reader->rows_left && !reader->has_ended && reader->content < TRA_CONTENT_TRACKS) {
        if (take_event(reader)) {
            reader->rows_left--;
            *event = &reader->event;
            break;
        }
        TRA_TRY(note_failure(reader, NULL));
        TRA_TRY(note_failure(reader, decode_more(reader)));
    }
    return NULL;
}

tra_table *tra_reader_empty_table(const tra_reader *reader)
{
    return tra_event_table_new(reader->content, false);
}

/* An edge is known only once both of its ends are, so they all come in one table. */
static tra_error *fill_whole(tra_reader *self, tra_table *table)
{
    if (self->has_ended)
        return NULL;
    self->has_ended = true;
    TRA_TRY(tra_event_table_fill_whole(table, self->content, &self->job));
    self->omitted_rows = table->omitted_rows;
    return NULL;
}

static size_t text_bytes(const tra_table *table)
{
    size_t bytes = 0;
    for (size_t i = 0; i < table->column_count; i++)
        bytes += table->columns[i].texts.bytes;
    return bytes;
}

static tra_error *fill_table(tra_reader *self, tra_table *table)
{
    if (tra_content_is_whole(self->content))
        return fill_whole(self, table);
    size_t *positions[] = {&self->next_span, &self->next_sample, &self->next_metadata,
                           &self->next_track};
    size_t limit = self->rows_left < TABLE_ROWS ? self->rows_left : TABLE_ROWS;
    while (table->row_count < limit && text_bytes(table) < TABLE_BYTES && !self->has_ended) {
        size_t goal = limit - table->row_count < FILL_ROWS ? limit : table->row_count + FILL_ROWS;
        /* Until its part ends, a file may turn out to be no trace, and its tracks be renamed. */
        bool waits = self->content >= TRA_CONTENT_METADATA && self->cursor.part;
        if (self->next_part && !waits)
            tra_event_table_fill(table, self->content, &self->numbering, &self->cursor.filter,
                                 positions[self->content], goal - table->row_count);
        TRA_TRY(tra_table_status(table));
        if (table->row_count < goal)
            TRA_TRY(decode_more(self));
    }
    self->rows_left -= table->row_count;
    return NULL;
}

tra_error *tra_reader_next_table(tra_reader *reader, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    TRA_REQUIRE(reader);
    TRA_TRY(check_usable(reader));
    tra_table *rows = tra_reader_empty_table(reader);
    tra_error *error = note_failure(reader, rows ? fill_table(reader, rows) : tra_error_memory());
    if (rows && !error && rows->row_count)
        *table = rows;
    else
        tra_table_free(rows);
    return error;
}

void tra_reader_spare_hidden_columns(tra_reader *reader)
{
    reader->spares_links = true;
    if (reader->next_part == 0)
        reader->pass.needs.wants &= ~(uint32_t)TRA_WANT_ARGUMENTS;
}

bool tra_reader_has_unread_input(const tra_reader *reader)
{
    return reader->waits_for_links || reader->cursor.part ||
           reader->next_part < reader->pass.parts.count;
}

/* Faster than making their rows. */
static tra_error *count_spans(tra_reader *self, size_t *count)
{
    for (const tra_event *event;; *count += !event->sample) {
        TRA_TRY(tra_reader_next_event(self, &event));
        if (!event)
            return NULL;
    }
}

tra_error *tra_reader_count_rest(tra_reader *reader, size_t *rows)
{
    reader->rows_left = SIZE_MAX;
    *rows = reader->omitted_rows;
    if (reader->content == TRA_CONTENT_SPANS)
        return count_spans(reader, rows);
    for (;;) {
        tra_table *batch;
        TRA_TRY(tra_reader_next_table(reader, &batch));
        if (!batch)
            return NULL;
        *rows += batch->row_count;
        tra_table_free(batch);
    }
}

static tra_diagnostics all_diagnostics(const tra_reader *reader)
{
    tra_diagnostics all = {0};
    tra_diagnostics_copy(&all, &reader->job.diagnostics);
    tra_diagnostics_copy(&all, &reader->cursor.diagnostics);
    tra_diagnostics_settle(&all);
    return all;
}

bool tra_reader_tell_origin(const tra_reader *reader, tra_origin *origin)
{
    tra_diagnostics all = all_diagnostics(reader);
    bool is_ok = tra_job_tell_origin(&reader->job, &all, origin);
    tra_diagnostics_free(&all);
    return is_ok;
}

tra_error *tra_reader_list_diagnostics(const tra_reader *reader, tra_table **diagnostics)
{
    TRA_REQUIRE_OUTPUT(diagnostics);
    TRA_REQUIRE(reader);
    tra_diagnostics all = all_diagnostics(reader);
    tra_error *error = tra_diagnostics_to_table(&all, diagnostics);
    tra_diagnostics_free(&all);
    return error;
}

tra_error *tra_reader_list_tracks(const tra_reader *reader, tra_table **tracks)
{
    TRA_REQUIRE_OUTPUT(tracks);
    TRA_REQUIRE(reader);
    tra_table *copy = tra_event_table_new(TRA_CONTENT_TRACKS, false);
    tra_table_append(copy, reader->tracks);
    return tra_table_deliver(copy, NULL, tracks);
}

tra_reader *tra_reader_share(tra_reader *reader)
{
    atomic_fetch_add(&reader->references, 1);
    return reader;
}

void tra_reader_free(tra_reader *reader)
{
    if (!reader || atomic_fetch_sub(&reader->references, 1) != 1)
        return;
    if (reader->cursor.part)
        tra_error_free(close_part(reader, NULL));
    tra_cursor_release(&reader->cursor);
    tra_late_links_release(&reader->late_links);
    tra_pass_end(&reader->pass);
    tra_error_free(tra_job_end(&reader->job, NULL));
    tra_table_free(reader->tracks);
    free(reader->numbering.ancestors.items);
    pthread_mutex_destroy(&reader->export_lock);
    free(reader);
}
