#include "analyze/events/late_links.h"

#include "link/linker.h"
#include "link/load.h"
#include "read/files.h"

typedef struct finding {
    tra_late_links *late;
    tra_linker linker;
    tra_trace linked;
    tra_indexes numbers;
    uint32_t next_number, next_link;
} finding;

static bool take_edge(void *context, const tra_edge *edge)
{
    finding *self = context;
    tra_map *links = &self->late->links;
    if (edge->kind != TRA_EDGE_LAUNCH)
        return true;
    uint32_t link = tra_map_get(links, edge->from);
    link = link == TRA_NONE ? ++self->next_link : link;
    return tra_map_put(links, edge->from, link) && tra_map_put(links, edge->to, link);
}

static tra_error *take_part(void *context, tra_visit *visit)
{
    finding *self = context;
    size_t count = visit->trace->spans.count;
    bool is_numbered = self->late->is_in_file[visit->file] && count < TRA_NONE - self->next_number;
    tra_indexes *ends = &self->late->part_ends;
    /* A part that could not be read was not visited. */
    while (ends->count < visit->part)
        if (!TRA_PUSH(ends, self->next_number))
            return tra_error_memory();
    if (!TRA_RESERVE(&self->numbers, count + 1))
        return tra_error_memory();
    for (size_t i = 0; i < count; i++)
        self->numbers.items[i] = is_numbered ? self->next_number++ : TRA_NONE;
    if (!TRA_PUSH(ends, self->next_number))
        return tra_error_memory();
    TRA_TRY(tra_linker_begin_part(&self->linker, visit));
    return tra_linker_end_part(&self->linker, self->numbers.items);
}

tra_error *tra_late_links_check(tra_late_links *late, tra_job *job, bool *has_any)
{
    *has_any = false;
    TRA_TRY(tra_job_find_files(job));
    late->is_in_file = calloc(job->files.count + 1, sizeof *late->is_in_file);
    if (!late->is_in_file)
        return tra_error_memory();
    for (size_t i = 0; i < job->files.count; i++) {
        tra_job_file *file = &job->files.items[i];
        /* Among chosen parts, the n-th launch need not be that of the n-th kernel. */
        if (file->parts.count == 0)
            TRA_TRY(tra_job_ask_format(job, &file->file, file->file.format->check_late_links,
                                       &late->is_in_file[i]));
        *has_any |= late->is_in_file[i];
    }
    return NULL;
}

tra_error *tra_late_links_find(tra_late_links *late, tra_job *job)
{
    TRA_TRY(tra_job_keep_pipes(job));
    finding self = {late};
    tra_linker_init(&self.linker, job, &self.linked, (tra_edge_sink){take_edge, &self});
    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS | TRA_WANT_LINKS,
                               .kinds = TRA_ALL_KINDS,
                               .nests = true,
                               .is_unfiltered = true},
                     .on_part = take_part,
                     .is_ordered = true,
                     .is_preliminary = true,
                     .context = &self};
    tra_error *error = tra_job_scan(job, &scan);
    if (!error)
        error = tra_linker_settle(&self.linker, NULL);
    tra_linker_release(&self.linker);
    tra_trace_release(&self.linked);
    free(self.numbers.items);
    return error;
}

tra_error *tra_late_links_apply(const tra_late_links *late, size_t part, tra_trace *trace)
{
    if (part >= late->part_ends.count)
        return NULL;
    uint32_t first = part ? late->part_ends.items[part - 1] : 0;
    size_t count = late->part_ends.items[part] - first;
    for (size_t i = 0; count == trace->spans.count && i < count; i++) {
        uint32_t link = tra_map_get(&late->links, first + i);
        if (link != TRA_NONE || tra_trace_link(trace, i))
            tra_trace_set_link(trace, i, link == TRA_NONE ? 0 : link);
    }
    return tra_trace_status(trace);
}

void tra_late_links_release(tra_late_links *late)
{
    free(late->is_in_file);
    TRA_VECTOR_FREE(&late->part_ends);
    tra_map_free(&late->links);
}
