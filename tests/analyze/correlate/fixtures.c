#include "fixtures.h"

#include "model/trace.h"

#include <stdlib.h>

/* Takes the name, the device and the two times that start an item. */
static const char *take_item(char **text, int64_t *device, int64_t *start, int64_t *end)
{
    *text += strspn(*text, "; ");
    size_t size = strcspn(*text, " ");
    if (!size)
        return NULL;
    const char *name = printed("%.*s", (int)size, *text);
    *device = strtoll(*text + size, text, 10);
    *device = *device < 0 ? TRA_NULL_INT : *device;
    *start = strtoll(*text, text, 10);
    *end = strtoll(*text, text, 10);
    return name;
}

tra_trace *sampled_run(const char *kernels, const char *samples)
{
    tra_trace *trace;
    ASSERT_OK(tra_trace_new("run", &trace));
    int64_t device, start, end;
    int32_t id;
    char *text = printed("%s", kernels);
    for (const char *name; (name = take_item(&text, &device, &start, &end));) {
        ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "queue", NULL, NULL, device, &id));
        ASSERT_OK(tra_trace_add_span(trace, id,
                                     strcmp(name, "copy") == 0   ? TRA_KIND_COPY
                                     : strcmp(name, "step") == 0 ? TRA_KIND_MARKER
                                                                 : TRA_KIND_KERNEL,
                                     name, NULL, NULL, start, end, 0, TRA_NULL_INT));
    }
    text = printed("%s", samples);
    for (const char *name; (name = take_item(&text, &device, &start, &end));) {
        ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, name, NULL, device, &id));
        ASSERT_OK(tra_trace_add_sample(trace, id, start, end, strtod(text, &text)));
    }
    return keep_trace(trace);
}

tra_trace *unmapped_run(const char *kernels, const char *samples)
{
    tra_trace *trace = sampled_run(kernels, samples);
    for (size_t i = 0; i < trace->series.count; i++)
        trace->series.items[i].is_unmapped = true;
    return trace;
}

const char *correlated(tra_input *input, const tra_options *options, const char *table,
                       const char *columns)
{
    return cells(table_in(report_from(tra_input_correlate, input, options), table), columns);
}

const char *digest_of(tra_input *input, const tra_options *options)
{
    char *text;
    ASSERT_OK(tra_report_render(report_from(tra_input_correlate, input, options), NULL, &text));
    return keep(text, free);
}
