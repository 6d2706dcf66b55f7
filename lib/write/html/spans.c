/* A page's tracks, and its spans as one array per field. */
#include "base/number.h"
#include "base/text.h"
#include "model/commands.h"
#include "write/html/rows.h"
#include "write/html/values.h"

enum column {
    START,
    LENGTH,
    NAME,
    CATEGORY,
    DETAIL,
    KIND,
    FLAGS,
    ARGUMENTS,
    COLUMN_COUNT
};

typedef struct span_writer {
    tra_page *page;
    tra_rows rows;
    tra_pool argument_lists; /* the page numbers them from 1 */
    tra_buffer text;
} span_writer;

static void write_track(tra_page *page, const tra_track *track, const uint32_t *row_sizes,
                        size_t row_count)
{
    const tra_process *process = tra_track_process(page->trace, track);
    tra_page_open(page, NULL, '{');
    tra_page_name_member(page, "name", track->name);
    tra_page_name_member(page, "process", process->name);
    tra_page_name_member(page, "host", process->host);
    tra_page_int_member(page, "file", track->file);
    tra_page_int_member(page, "pid", process->pid);
    tra_page_int_member(page, "rank", process->rank);
    tra_page_int_member(page, "tid", track->tid);
    tra_page_int_member(page, "device", track->device);
    if (track->parent != TRA_NONE)
        tra_page_int_member(page, "parent", track->parent);
    if (tra_rows_are_by_category(track))
        tra_page_int_member(page, "isByCategory", true);
    tra_page_open(page, "rows", '[');
    for (size_t i = 0; i < row_count; i++)
        tra_page_int(page, row_sizes[i]);
    tra_page_close(page, ']');
    tra_page_close(page, '}');
}

static void write_tracks(tra_page *page, const tra_rows *rows)
{
    tra_page_open(page, "tracks", '[');
    for (size_t i = 0, first_row = 0; i < rows->row_counts.count; i++) {
        uint32_t row_count = rows->row_counts.items[i];
        write_track(page, &page->trace->tracks.items[i],
                    row_count ? rows->row_sizes.items + first_row : NULL, row_count);
        first_row += row_count;
    }
    tra_page_close(page, ']');
}

static uint32_t argument_list_number(span_writer *self, const tra_span *span)
{
    uint32_t list = self->page->job->options.arguments ? span->arguments : 0;
    return tra_pool_import(&self->argument_lists, &self->page->trace->texts, list);
}

static void write_cell(span_writer *self, enum column column, uint32_t index)
{
    tra_page *page = self->page;
    const tra_span *span = &page->trace->spans.items[index];
    switch (column) {
    case START:
        tra_page_int(page, (tra_int128)span->start - page->origin);
        break;
    case LENGTH:
        tra_page_int(page, tra_span_length(span));
        break;
    case NAME:
        tra_page_name(page, span->name);
        break;
    case CATEGORY:
        tra_page_name(page, span->category);
        break;
    case DETAIL:
        tra_page_text(page, tra_trace_text(page->trace, span->detail));
        break;
    case KIND:
        tra_page_int(page, span->kind);
        break;
    case FLAGS:
        tra_page_int(page, span->flags);
        break;
    default:
        tra_page_int(page, argument_list_number(self, span));
    }
}

static tra_error *write_columns(span_writer *self)
{
    static const char *const keys[COLUMN_COUNT] = {"start",  "length", "name",  "category",
                                                   "detail", "kind",   "flags", "arguments"};
    tra_page_open(self->page, "spans", '{');
    for (enum column column = START; column < COLUMN_COUNT; column++) {
        tra_page_open(self->page, keys[column], '[');
        for (size_t i = 0; i < self->rows.spans.count; i++)
            write_cell(self, column, self->rows.spans.items[i]);
        tra_page_close(self->page, ']');
        TRA_TRY(tra_job_poll(self->page->job));
    }
    tra_page_close(self->page, '}');
    return NULL;
}

/* Each edge between spans that are shown is six numbers: its kind and name, and for each end the
 * span and the time since that began. */
static tra_error *write_edges(span_writer *self)
{
    const tra_trace *trace = self->page->trace;
    uint32_t *places = calloc(trace->spans.count + 1, sizeof *places); /* on the page, plus 1 */
    if (!places)
        return tra_error_memory();
    for (uint32_t i = 0; i < self->rows.spans.count; i++)
        places[self->rows.spans.items[i]] = i + 1;
    tra_page_open(self->page, "edges", '[');
    for (size_t i = 0; i < trace->edges.count; i++) {
        const tra_edge *edge = &trace->edges.items[i];
        if (!places[edge->from] || !places[edge->to])
            continue;
        tra_page_int(self->page, edge->kind);
        tra_page_name(self->page, edge->name);
        tra_page_int(self->page, places[edge->from] - 1);
        tra_page_int(self->page, (tra_int128)edge->from_ns - trace->spans.items[edge->from].start);
        tra_page_int(self->page, places[edge->to] - 1);
        tra_page_int(self->page, (tra_int128)edge->to_ns - trace->spans.items[edge->to].start);
    }
    tra_page_close(self->page, ']');
    free(places);
    return NULL;
}

/* A command's outputs come one by one, so that none is lost to the limit on a text's length. */
static void write_argument(span_writer *self, const tra_argument *argument)
{
    bool is_list = tra_text_equals(argument->name, TRA_TEXT(TRA_COMMAND_OUTPUTS));
    tra_text rest = tra_argument_as_text(argument, &self->text);
    do {
        tra_page_text(self->page, argument->name);
        tra_page_text(self->page, is_list ? tra_text_take_until(&rest, '\n') : rest);
    } while (is_list && rest.data);
}

/* Each list is its names and values in turn. */
static void write_argument_lists(span_writer *self)
{
    tra_page_open(self->page, "argumentLists", '[');
    for (uint32_t id = 0; id <= tra_pool_count(&self->argument_lists); id++) {
        tra_text list = tra_pool_text(&self->argument_lists, id);
        tra_page_open(self->page, NULL, '[');
        for (tra_argument argument; tra_arguments_next(&list, &argument);)
            write_argument(self, &argument);
        tra_page_close(self->page, ']');
    }
    tra_page_close(self->page, ']');
}

static void warn_of_omissions(span_writer *self)
{
    tra_job *job = self->page->job;
    size_t total = self->page->trace->spans.count;
    if (total <= TRA_PAGE_MOST_SPANS)
        return;
    self->text.size = 0;
    tra_print_duration(&self->text, (double)self->rows.cutoff_ns);
    tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_OUTPUT_REDUCED, TRA_NOWHERE,
             "the page shows only the %d longest of %zu spans, those of %s or more; to see them "
             "all, write a .pftrace file and open it in Perfetto, or narrow the time window",
             TRA_PAGE_MOST_SPANS, total, tra_buffer_string(&self->text));
}

static bool is_build(const tra_trace *trace)
{
    for (size_t i = 0; i < trace->spans.count; i++)
        if (trace->spans.items[i].kind == TRA_KIND_COMMAND ||
            trace->spans.items[i].role == TRA_SPAN_COMPILE)
            return true;
    return false;
}

static tra_error *write_spans(span_writer *self)
{
    if (!tra_rows_arrange(&self->rows, self->page->trace, TRA_PAGE_MOST_SPANS))
        return tra_error_memory();
    warn_of_omissions(self);
    tra_page_int_member(self->page, "spanCount", self->page->trace->spans.count);
    tra_page_int_member(self->page, "isFiltered",
                        tra_options_filter_beyond_window(&self->page->job->options));
    tra_page_int_member(self->page, "isBuild", is_build(self->page->trace));
    write_tracks(self->page, &self->rows);
    TRA_TRY(write_columns(self));
    TRA_TRY(write_edges(self));
    write_argument_lists(self);
    return self->argument_lists.failed || self->text.failed ? tra_error_memory() : NULL;
}

tra_error *tra_page_write_spans(tra_page *page)
{
    span_writer self = {.page = page};
    tra_error *error = write_spans(&self);
    tra_rows_release(&self.rows);
    tra_pool_free(&self.argument_lists);
    tra_buffer_free(&self.text);
    return error;
}
