/* Builds a trace from the program's own measurements, and writes it as a timeline.
 *
 *     timeline step.pftrace      (or .json, .html, .folded)
 */
#include <traceanalysis/traceanalysis.h>

#include <stdio.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        tra_error *error = (call);                                                                 \
        if (error)                                                                                 \
            return error;                                                                          \
    } while (0)

static tra_error *record(tra_trace *trace)
{
    int32_t thread, stream, power;
    TRY(tra_trace_add_track(trace, TRA_TRACK_STACK, "main", "solver", NULL, TRA_NULL_INT, &thread));
    TRY(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "stream 0", "GPU 0", NULL, 0, &stream));
    TRY(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "power", "W", 0, &power));
    for (int64_t step = 0; step < 3; step++) {
        /* A launch and its kernel share a link, which becomes an arrow. */
        int64_t start = step * 10000, link = step + 1;
        TRY(tra_trace_add_span(trace, thread, TRA_KIND_REGION, "step", NULL, NULL, start,
                               start + 9000, 0, TRA_NULL_INT));
        TRY(tra_trace_add_argument_int(trace, "number", step));
        TRY(tra_trace_add_span(trace, thread, TRA_KIND_REGION, "launch", "api", NULL, start + 500,
                               start + 1500, 0, link));
        TRY(tra_trace_add_span(trace, stream, TRA_KIND_KERNEL, "stencil", NULL, NULL, start + 2000,
                               start + 8000, 0, link));
        TRY(tra_trace_add_sample(trace, power, start + 2000, start + 8000, 310.0));
        TRY(tra_trace_add_sample(trace, power, start + 8000, start + 12000, 95.0));
    }
    return NULL;
}

static tra_error *write_timeline(tra_trace **trace, tra_input **input, const char *path)
{
    TRY(tra_trace_new("solver run", trace));
    TRY(record(*trace));
    TRY(tra_input_new(input));
    TRY(tra_input_add_trace(*input, *trace));
    return tra_input_write_timeline(*input, NULL, path);
}

int main(int argc, char **argv)
{
    tra_trace *trace = NULL;
    tra_input *input = NULL;
    tra_error *error = write_timeline(&trace, &input, argc > 1 ? argv[1] : "timeline.pftrace");
    int status = error != NULL;
    if (error)
        fprintf(stderr, "%s\n", tra_error_message(error));
    tra_error_free(error);
    tra_input_free(input);
    tra_trace_free(trace);
    return status;
}
