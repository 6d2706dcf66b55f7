/* The GPU report as text, and its sentences after the first. */
#include "analyze/gpu/digest.h"
#include "base/number.h"

#include <inttypes.h>

enum {
    MOST_CLASSES = 3,
    LONGEST_NAME = 80,
};

static void tell_idle_time(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (found->device_rows.count == 1)
        tra_say(&self->prose, "The GPU was idle for ");
    else
        tra_say_format(&self->prose, "Together the %zu GPUs were idle for ",
                       found->device_rows.count);
    tra_say_time(&self->prose, "", tra_gpu_idle_ns(&found->use));
    tra_say_time(&self->prose, " of ", found->use.span_ns);
    tra_say_share(&self->prose, " (", tra_gpu_idle_ns(&found->use), found->use.span_ns);
    tra_say(&self->prose, ").");
}

static void tell_causes(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const struct {
        tra_int128 time;
        const char *words;
    } causes[] = {
        {found->late_ns, " passed before the host began to launch the next work"},
        {found->launching_ns, " passed during the launch call"},
        {found->queued_ns, " passed with the next work already queued"},
        {found->unexplained_ns, " came before work whose launch is not recorded"},
    };
    tra_int128 idle_ns = 0;
    for (size_t i = 0; i < TRA_COUNT(causes); i++)
        idle_ns += causes[i].time;
    if (idle_ns == found->unexplained_ns)
        return;
    tra_begin_sentence(&self->prose);
    const char *separator = "Of the idle time, ";
    for (size_t i = 0; i < TRA_COUNT(causes); i++) {
        if (causes[i].time * 2000 <= idle_ns) /* it would read 0.0% */
            continue;
        tra_say_share(&self->prose, separator, causes[i].time, idle_ns);
        tra_say(&self->prose, causes[i].words);
        separator = ", ";
    }
    tra_say(&self->prose, ".");
}

static void tell_hidden(digest *self, const char *subject, tra_int128 time, tra_int128 hidden)
{
    if (!reaches(time, self->findings->use.span_ns, 1))
        return;
    tra_begin_sentence(&self->prose);
    tra_say_format(&self->prose, "%s took ", subject);
    tra_say_time(&self->prose, "", time);
    tra_say(&self->prose, ", ");
    if (hidden)
        tra_say_share(&self->prose, "", hidden, time);
    else
        tra_say(&self->prose, "none");
    tra_say(&self->prose, " of it hidden behind compute.");
}

static void tell_classes(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    tra_table *classes = tra_gpu_first_rows(self, "classes", MOST_CLASSES);
    size_t count = classes && found->work_ns ? classes->row_count : 0;
    if (count && tra_text_equals(text_at(classes, 0, "class"), TRA_TEXT("other")) &&
        reaches(time_at(classes, 0, "gpu_ns"), found->work_ns, 100 - LARGE_LOSS))
        count = 0;
    for (size_t row = 0; row < count; row++) {
        if (!row)
            tra_begin_sentence(&self->prose);
        tra_say_share(&self->prose, row ? ", " : "By class, the work is ",
                      time_at(classes, row, "gpu_ns"), found->work_ns);
        tra_say_name(&self->prose, " ", text_at(classes, row, "class"));
        tra_say(&self->prose, row + 1 == count ? "." : "");
    }
    tra_table_free(classes);
}

static void tell_slow_steps(digest *self, const tra_gpu_slow_steps *slow, const char *one,
                            const char *many)
{
    if (!slow->count)
        return;
    tra_say_count(&self->prose, " ", slow->count, one, many);
    tra_say_name(&self->prose, slow->count == 1 ? ": " : ", the longest being ", slow->name);
    if (slow->rank != TRA_NULL_INT && self->findings->device_rows.count > 1)
        tra_say_format(&self->prose, " of rank %" PRId64, slow->rank);
    tra_say_time(&self->prose, " at ", slow->longest_ns);
    tra_say(&self->prose, ".");
}

static void tell_steps(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (!found->whole_steps)
        return;
    tra_begin_sentence(&self->prose);
    if (found->whole_steps == 1)
        tra_say(&self->prose, "The one whole step took ");
    else
        tra_say_format(&self->prose, "The median of %" PRId64 " steps%s took ", found->whole_steps,
                       found->device_rows.count > 1 ? ", over all GPUs," : "");
    tra_say_time(&self->prose, "", found->median_step_ns);
    tra_say(&self->prose, ".");
    tell_slow_steps(self, &found->warm_up, "step is warm-up", "steps are warm-up");
    tell_slow_steps(self, &found->outliers, "step is an outlier", "steps are outliers");
}

static void tell_waits(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const tra_gpu_waits *waits = &found->waits;
    bool has_waits = reaches(waits->wait_ns, found->use.span_ns, 1);
    bool communicates = reaches(found->use.busy_ns[TRA_BUSY_COMMUNICATION], found->use.span_ns, 1);
    if (self->lead == STRAGGLER)
        return;
    if (are_doubtful(waits) && (has_waits || communicates)) {
        tra_begin_sentence(&self->prose);
        tra_say(&self->prose,
                "The ranks' collectives do not line up in time, so no straggler can be named.");
    } else if (has_waits && !has_straggler(waits)) {
        tra_begin_sentence(&self->prose);
        tra_say_time(&self->prose, "Ranks waited ", waits->wait_ns);
        tra_say(&self->prose,
                " for one another in collectives, but no one rank stands out as the cause.");
    } else if (has_waits && !self->plan->chosen) {
        tra_gpu_tell_straggler(self);
    } else if (communicates && found->collective_rows.count && !waits->matched) {
        tra_begin_sentence(&self->prose);
        tra_say(&self->prose, "Some of that may be waiting for other ranks: give the traces of "
                              "all, each stating its rank, to tell.");
    }
}

static void tell_kernels(digest *self, int64_t count, const char *words)
{
    if (!reaches(count, self->findings->launched_kernels, LARGE_LOSS))
        return;
    tra_begin_sentence(&self->prose);
    tra_say_format(&self->prose, "%" PRId64 " of ", count);
    tra_say_count(&self->prose, "", self->findings->launched_kernels, "kernel", "kernels");
    tra_say(&self->prose, words);
}

static void tell_details(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    /* Short kernels cost nothing while the host stays ahead. */
    if ((is_notable(self, HOST) && is_idle_time_scattered(found)) || self->plan->chosen)
        tell_kernels(self, found->shorter_kernels, " took less time to run than to launch.");
    tell_kernels(self, found->blocked_kernels,
                 " were launched onto a full queue: the host was far ahead, and only waited.");
    if (found->overlaps) {
        tra_begin_sentence(&self->prose);
        tra_say_count(&self->prose, "", found->overlaps, "kernel or copy", "kernels or copies");
        tra_say_time(&self->prose,
                     " began before earlier work on the same queue had ended, by up to ",
                     found->largest_overlap_ns);
        tra_say(&self->prose, ".");
    }
    if (found->peak_bytes) {
        tra_begin_sentence(&self->prose);
        tra_say(&self->prose, "The most memory allocated on a GPU was ");
        tra_print_bytes(&self->prose.text, (double)found->peak_bytes);
        tra_say(&self->prose, ".");
    }
}

static void tell_unowned_work(digest *self, tra_int128 time, const char *words)
{
    if (!reaches(time, self->findings->work_ns, 1))
        return;
    tra_begin_sentence(&self->prose);
    tra_say_share(&self->prose, "", time, self->findings->work_ns);
    tra_say_format(&self->prose, " of the GPU time %s.", words);
}

/* Says why some or all of the work belongs to no operator or marker. */
static void tell_missing_owners(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (!found->launched && found->kernels + found->copies) {
        tra_say(&self->prose,
                "The trace does not link GPU work to the calls that launched it, so it cannot "
                "tell the causes of gaps, launch delays or GPU time per operator, marker or step.");
        return;
    }
    bool of_markers = has_table(self, "markers"), of_operators = has_table(self, "operators");
    if (of_markers && !found->has_markers)
        tra_say_format(&self->prose,
                       "The trace has no markers (roctx ranges or PyTorch annotations)%s.",
                       of_operators && !found->has_operators ? " and no operators" : "");
    if (of_markers || of_operators)
        tell_unowned_work(self, found->work_ns - found->launched_ns,
                          "has no recorded launch, and so no operator, marker or step");
    if (of_operators && found->has_operators)
        tell_unowned_work(self, found->launched_ns - found->operator_ns,
                          "was launched outside any operator, as a graph's replay is");
    else if (of_markers && found->has_markers)
        tell_unowned_work(self, found->launched_ns - found->marked_ns,
                          "was launched outside any marker");
}

static void tell_limits(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if ((self->plan->needs & TRA_GPU_LAUNCHES) && (self->plan->needs & TRA_GPU_KERNELS))
        tell_missing_owners(self);
    if (found->has_python_frames && is_notable(self, HOST)) {
        tra_begin_sentence(&self->prose);
        tra_say(&self->prose,
                "Recording Python frames slowed the host: judge idle time without with_stack.");
    }
    if (found->has_shared_devices) {
        tra_begin_sentence(&self->prose);
        tra_say(&self->prose,
                "Files that name the same host and GPU number are taken to share that GPU.");
    }
    if (found->unsized_copies) {
        tra_begin_sentence(&self->prose);
        tra_say_format(&self->prose, "No size is recorded for %" PRId64 " of ",
                       found->unsized_copies);
        tra_say_count(&self->prose, "", found->copies, "copy.", "copies.");
    }
}

static void tell_findings(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const tra_gpu_usage *use = &found->use;
    if (!self->plan->chosen && use->span_ns)
        tra_gpu_tell_lead(self);
    if (found->device_rows.count)
        tell_idle_time(self);
    tell_causes(self);
    tell_hidden(self, "Communication", use->busy_ns[TRA_BUSY_COMMUNICATION],
                use->busy_ns[TRA_BUSY_COMMUNICATION] - tra_gpu_exposed_ns(use));
    tell_waits(self);
    tell_hidden(self, "Copying", use->busy_ns[TRA_BUSY_COPY], tra_gpu_hidden_copy_ns(use));
    tra_end_paragraph(&self->prose, "");
    tell_steps(self);
    tell_classes(self);
    tell_details(self);
    tra_end_paragraph(&self->prose, "");
    tell_limits(self);
    tra_end_paragraph(&self->prose, "");
    tra_gpu_show_tables(self);
}

void tra_gpu_write_digest(tra_report *report, tra_gpu_findings *findings, const tra_plan *plan)
{
    digest self = {report, findings, plan, .lead = NO_LOSS, .prose = {report, LONGEST_NAME}};
    if (findings->kernels || findings->copies || findings->device_rows.count || findings->gaps ||
        findings->attributed_idle_ns || findings->memory_rows.count)
        tell_findings(&self);
    else
        tra_say(&self.prose, findings->has_work
                                 ? "There is no GPU work to report within the filters."
                                 : "There is no GPU work to report.");
    tra_end_paragraph(&self.prose, "");
    tra_prose_release(&self.prose);
}
