/* tra_input_write_compile_timeline(): the page of a build's commands. */
#include "analyze/build/shown.h"
#include "base/text.h"
#include "read/files.h"
#include "write/html/page.h"

#include <traceanalysis/timeline.h>

static tra_error *write_commands(tra_job *job, int64_t shortest_ns, const char *path,
                                 tra_shown_commands *shown)
{
    TRA_TRY(tra_job_check_output(job, path));
    TRA_TRY(tra_shown_commands_load(shown, job, shortest_ns));
    tra_output output;
    tra_page page = {.job = job,
                     .trace = &shown->trace,
                     .totals = &shown->totals,
                     .output = &output,
                     .extent = shown->extent,
                     .opens_on_files = true};
    tra_text name = tra_text_of(path);
    bool is_gzip = tra_text_take_suffix_any_case(&name, TRA_TEXT(".gz"));
    TRA_TRY(tra_output_create(&output, path, is_gzip));
    return tra_output_finish(&output, tra_page_write(&page));
}

tra_error *tra_input_write_compile_timeline(tra_input *input, const tra_options *options,
                                            const char *path)
{
    TRA_REQUIRE(path);
    tra_job job;
    tra_shown_commands shown = {0};
    tra_error *error = tra_shown_commands_begin_job(&job, input, options);
    if (!error)
        error =
            write_commands(&job, tra_options_or_defaults(options)->min_duration_ns, path, &shown);
    tra_shown_commands_release(&shown);
    return tra_job_end(&job, error);
}
