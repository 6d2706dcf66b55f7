/* Every event of an input, as one table. */
#include "analyze/events/reader.h"
#include "link/endpoints.h"
#include "read/scan.h"

#include <traceanalysis/analysis.h>

typedef struct listing {
    tra_table *table;
    tra_content content;
    tra_numbering numbering;
    tra_late_links late_links;
    size_t most_rows;
    bool is_strict; /* so every file is checked, however few rows are wanted */
} listing;

static tra_error *list_part(void *context, tra_visit *visit)
{
    listing *self = context;
    size_t position = 0;
    TRA_TRY(tra_resolve_endpoints(visit->trace, &(int64_t){0}));
    TRA_TRY(tra_late_links_apply(&self->late_links, visit->part, visit->trace));
    tra_event_table_fill(self->table, self->content, &self->numbering, visit->filter, &position,
                         self->most_rows - self->table->row_count);
    self->numbering.first_span += (int64_t)visit->trace->spans.count;
    self->numbering.first_track += (int64_t)visit->trace->tracks.count;
    visit->has_enough = self->table->row_count == self->most_rows && !self->is_strict;
    return tra_table_status(self->table);
}

static tra_error *list(tra_job *job, listing *self)
{
    TRA_TRY(tra_content_of(&job->options, &self->content));
    self->table = tra_event_table_new(self->content, false);
    TRA_TRY(tra_table_status(self->table));
    TRA_TRY(tra_table_want_columns(self->table, &job->options.columns));
    self->most_rows = job->options.top ? (size_t)job->options.top : SIZE_MAX;
    self->is_strict = job->options.strict;
    self->numbering.is_nested = self->content == TRA_CONTENT_SPANS;
    bool has_late_links = false;
    if (self->content == TRA_CONTENT_SPANS)
        TRA_TRY(tra_late_links_check(&self->late_links, job, &has_late_links));
    if (has_late_links)
        TRA_TRY(tra_late_links_find(&self->late_links, job));
    tra_scan scan = {.needs = {.wants = tra_content_wants(job, self->content),
                               .nests = self->numbering.is_nested,
                               .warns_if_all_dropped = true},
                     .on_part = list_part,
                     .is_ordered = true,
                     .context = self};
    TRA_TRY(tra_content_is_whole(self->content)
                ? tra_event_table_fill_whole(self->table, self->content, job)
                : tra_job_scan(job, &scan));
    tra_table_drop_unwanted(self->table);
    return NULL;
}

tra_error *tra_input_list_events(tra_input *input, const tra_options *options, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    tra_job job;
    listing self = {0};
    tra_error *error = tra_job_begin(&job, input, options);
    if (!error)
        error = list(&job, &self);
    free(self.numbering.ancestors.items);
    tra_late_links_release(&self.late_links);
    return tra_job_end_table(&job, error, self.table, table);
}
