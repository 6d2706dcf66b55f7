/* Writing a timeline: choosing a writer, and preparing the trace for it. */
#include "analyze/reports.h"
#include "base/text.h"
#include "link/build_tree.h"
#include "link/clocks.h"
#include "link/load.h"
#include "read/files.h"
#include "write/html/html.h"
#include "write/timeline/writers.h"

#include <traceanalysis/timeline.h>

static const struct {
    const char *extension;
    enum tra_timeline_format format;
} extensions[] = {
    {".pftrace", TRA_TIMELINE_PERFETTO}, {".perfetto-trace", TRA_TIMELINE_PERFETTO},
    {".json", TRA_TIMELINE_CHROME},      {".html", TRA_TIMELINE_HTML},
    {".htm", TRA_TIMELINE_HTML},         {".folded", TRA_TIMELINE_FOLDED},
};

/* A path or a stream. */
typedef struct destination {
    const char *path;
    FILE *stream;
    bool is_gzip;
} destination;

static tra_error *choose_format(const tra_options *options, destination *to,
                                enum tra_timeline_format *format)
{
    *format = (enum tra_timeline_format)options->timeline;
    if (to->stream)
        return *format ? NULL
                       : tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                       "a stream has no extension to name a format; set 'timeline' "
                                       "to perfetto, chrome, html or folded");
    tra_text name = tra_text_of(to->path);
    to->is_gzip = tra_text_take_suffix_any_case(&name, TRA_TEXT(".gz"));
    for (size_t i = 0; !*format && i < TRA_COUNT(extensions); i++)
        if (tra_text_take_suffix_any_case(&name, tra_text_of(extensions[i].extension)))
            *format = extensions[i].format;
    if (*format)
        return NULL;
    return tra_error_new(TRA_ERROR_ARGUMENT, tra_in_file(to->path),
                         "the extension names no timeline format; end the name in .pftrace, .json, "
                         ".html or .folded, or set 'timeline' to perfetto, chrome, html or folded");
}

/* Only folded stacks have keys, but a name that is no key at all is a mistake in any format. */
static tra_error *check_keys(const tra_options *options, enum tra_timeline_format format)
{
    bool is_checked = format == TRA_TIMELINE_FOLDED;
    for (uint32_t id = 1; id <= tra_pool_count(&options->by); id++)
        is_checked |=
            !tra_is_key(tra_pool_text(&options->by, id)) && !tra_compare_build_table(options);
    return is_checked ? tra_keys_resolve(&(tra_keys){0}, &options->by, tra_is_key_of_stacks, NULL)
                      : NULL;
}

/* What some writers need beside the trace. */
typedef struct extras {
    tra_totals totals;
    tra_marking marking;
    uint32_t hanging_kinds;
} extras;

static tra_error *prepare(tra_job *job, enum tra_timeline_format format, tra_trace *trace,
                          extras *more)
{
    bool is_folded = format == TRA_TIMELINE_FOLDED;
    uint32_t wants = is_folded ? TRA_WANT_SPANS | TRA_WANT_DETAILS : tra_job_wants(job);
    if (is_folded)
        TRA_TRY(tra_job_find_hanging_kinds(job, &more->hanging_kinds));
    /* A frame that the filters drop must still lead to what hangs beneath it. */
    if (more->hanging_kinds && !tra_job_is_build(job))
        return tra_job_load_marked(job, wants | TRA_WANT_LINKS, &more->marking, trace);
    TRA_TRY(tra_job_is_build(job) ? tra_job_load_build(job, wants, trace)
            : is_folded           ? tra_job_load(job, wants, trace)
                                  : tra_job_load_aligned(job, wants, trace));
    if (!trace->spans.count && tra_options_have_filters(&job->options))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(tra_job_name(job)),
                 "no span passes the filters");
    if (format == TRA_TIMELINE_HTML)
        TRA_TRY(tra_loaded_totals(&more->totals, job, trace, (tra_span_choice){0}));
    /* Folded stacks hold only lengths. */
    return is_folded ? NULL : tra_align_files(trace, &job->diagnostics);
}

static tra_error *write_trace(tra_job *job, enum tra_timeline_format format, const tra_trace *trace,
                              const extras *more, tra_output *output)
{
    switch (format) {
    case TRA_TIMELINE_PERFETTO:
        return tra_perfetto_write(job, trace, output);
    case TRA_TIMELINE_CHROME:
        return tra_chrome_write(job, trace, output);
    case TRA_TIMELINE_HTML:
        return tra_html_write(job, trace, &more->totals, output);
    default:
        return tra_folded_write(job, trace, more->marking.passes.items, more->hanging_kinds,
                                output);
    }
}

static tra_error *write_output(tra_job *job, enum tra_timeline_format format,
                               const tra_trace *trace, const extras *more, const destination *to)
{
    tra_output output = tra_output_to_stream(to->stream);
    if (!to->stream)
        TRA_TRY(tra_output_create(&output, to->path, to->is_gzip));
    tra_error *error = write_trace(job, format, trace, more, &output);
    /* The call is about to fail for this, and must then leave the old file in place. */
    if (!error && job->diagnostics.failed)
        error = tra_error_memory();
    return tra_output_finish(&output, error);
}

static tra_error *convert(tra_job *job, destination to)
{
    enum tra_timeline_format format;
    TRA_TRY(choose_format(&job->options, &to, &format));
    TRA_TRY(check_keys(&job->options, format));
    job->reads_build_log = true;
    TRA_TRY(to.stream ? tra_job_find_files(job) : tra_job_check_output(job, to.path));
    tra_trace trace = {0};
    extras more = {0};
    tra_error *error = prepare(job, format, &trace, &more);
    if (!error)
        error = write_output(job, format, &trace, &more, &to);
    tra_totals_release(&more.totals);
    free(more.marking.passes.items);
    tra_trace_release(&trace);
    return error;
}

tra_error *tra_input_write_timeline(tra_input *input, const tra_options *options, const char *path)
{
    TRA_REQUIRE(path);
    tra_job job;
    tra_error *error = tra_job_begin(&job, input, options);
    return tra_job_end(&job, error ? error : convert(&job, (destination){.path = path}));
}

tra_error *tra_input_stream_timeline(tra_input *input, const tra_options *options, FILE *stream)
{
    TRA_REQUIRE(stream);
    tra_job job;
    tra_error *error = tra_job_begin(&job, input, options);
    return tra_job_end(&job, error ? error : convert(&job, (destination){.stream = stream}));
}
