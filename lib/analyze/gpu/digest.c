/* The GPU report as text: how much of the time the GPUs were idle and why, then the evidence. */
#include "analyze/gpu/tables.h"
#include "base/number.h"
#include "table/order.h"

#include <inttypes.h>

enum {
    MOST_COLUMNS = 12
};

typedef struct digest {
    tra_report *report;
    const tra_gpu_activity *activity;
    const tra_gpu_findings *findings;
    int64_t rows;
    tra_buffer text; /* the paragraph being written */
} digest;

static void say(digest *self, const char *words)
{
    tra_buffer_add_string(&self->text, words);
}

static void say_count(digest *self, int64_t count, const char *one, const char *many)
{
    tra_buffer_format(&self->text, "%" PRId64 " %s", count, count == 1 ? one : many);
}

static void say_time(digest *self, tra_int128 nanoseconds)
{
    tra_print_duration(&self->text, (double)nanoseconds);
}

static void say_share(digest *self, tra_int128 part, tra_int128 whole)
{
    tra_print_fixed(&self->text, whole ? 100 * (double)part / (double)whole : 0, 1);
    say(self, "%");
}

static void end_paragraph(digest *self)
{
    if (self->text.size || self->text.failed)
        tra_report_add_paragraph(self->report, &self->text);
}

static void begin_sentence(digest *self)
{
    if (self->text.size)
        say(self, " ");
}

/* Shows these columns, which end with NULL, of a table that has rows; its hidden ones stay so. */
static void show(digest *self, const char *heading, const char *name, const char *const *columns)
{
    const tra_table *table = tra_report_find_table(self->report, name);
    if (!table || !table->row_count)
        return;
    const char *shown[MOST_COLUMNS + 1] = {0};
    for (size_t count = 0; *columns && count < MOST_COLUMNS; columns++)
        if (table->columns[tra_table_find_column(table, *columns)].spec.visibility != TRA_HIDDEN)
            shown[count++] = *columns;
    tra_report_add_section(self->report, heading, tra_table_select(table, shown, self->rows));
}

#define SHOW(self, heading, name, ...)                                                             \
    show(self, heading, name, (const char *[]){__VA_ARGS__, NULL})

static bool has_table(const digest *self, const char *name)
{
    return tra_report_find_table(self->report, name) != NULL;
}

static void tell_idle_time(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (found->devices == 1)
        say(self, "The GPU was idle for ");
    else
        tra_buffer_format(&self->text, "Together the %" PRId64 " GPUs were idle for ",
                          found->devices);
    say_time(self, found->idle_ns);
    say(self, " of ");
    say_time(self, found->span_ns);
    say(self, " (");
    say_share(self, found->idle_ns, found->span_ns);
    say(self, ").");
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
    begin_sentence(self);
    const char *separator = "Of the idle time, ";
    for (size_t i = 0; i < TRA_COUNT(causes); i++) {
        if (!causes[i].time)
            continue;
        say(self, separator);
        say_share(self, causes[i].time, idle_ns);
        say(self, causes[i].words);
        separator = ", ";
    }
    say(self, ".");
}

static void tell_hidden(digest *self, const char *subject, tra_int128 time, tra_int128 hidden)
{
    if (!time)
        return;
    begin_sentence(self);
    tra_buffer_format(&self->text, "%s took ", subject);
    say_time(self, time);
    say(self, ", ");
    if (hidden)
        say_share(self, hidden, time);
    else
        say(self, "none");
    say(self, " of it hidden behind compute.");
}

static void tell_short_kernels(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (!found->shorter_kernels)
        return;
    begin_sentence(self);
    tra_buffer_format(&self->text, "%" PRId64 " of ", found->shorter_kernels);
    say_count(self, found->launched_kernels, "kernel", "kernels");
    say(self, " took less time to run than to launch.");
}

static void tell_overlaps(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (!found->overlaps)
        return;
    begin_sentence(self);
    say_count(self, found->overlaps, "kernel or copy", "kernels or copies");
    say(self, " began before earlier work on the same queue had ended, by up to ");
    say_time(self, found->largest_overlap_ns);
    say(self, ".");
}

static void tell_limits(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    bool needs_links =
        has_table(self, "gaps") || has_table(self, "markers") || has_table(self, "launches");
    if (needs_links && !found->launched && found->kernels + found->copies) {
        say(self, "The trace does not link GPU work to the calls that launched it, so it cannot "
                  "tell the causes of gaps, launch delays or GPU time per marker.");
    } else if (has_table(self, "markers") && !self->activity->markers.count) {
        say(self, "The trace has no markers (roctx ranges or PyTorch annotations).");
    } else if (has_table(self, "markers") && found->marked_ns < found->work_ns) {
        say_share(self, found->work_ns - found->marked_ns, found->work_ns);
        say(self, " of the GPU time belongs to no marker.");
    }
    if (found->shared_devices) {
        begin_sentence(self);
        say(self, "Files that name the same host and GPU number are taken to share that GPU.");
    }
    if (found->unsized_copies) {
        begin_sentence(self);
        tra_buffer_format(&self->text, "No size is recorded for %" PRId64 " of ",
                          found->unsized_copies);
        say_count(self, found->copies, "copy.", "copies.");
    }
}

static void show_tables(digest *self)
{
    SHOW(self, "Devices", "devices", "host", "file", "device", "process", "kernels", "span_ns",
         "busy_ns", "idle_ns", "busy_share", "kernel_busy_ns", "copy_busy_ns");
    SHOW(self, "Longest gaps", "gaps", "host", "file", "device", "idle_ns", "cause", "host_marker",
         "host_call", "previous", "next");
    SHOW(self, "GPU time by marker", "markers", "marker", "ranges", "host_ns", "kernels", "copies",
         "gpu_ns", "share");
    SHOW(self, "Kernels by the cost of launching them", "launches", "kernel", "launches", "shorter",
         "call_ns", "kernel_ns", "mean_delay_ns");
    SHOW(self, "Copies", "copies", "direction", "copies", "total_ns", "bytes", "bytes_per_second");
    SHOW(self, "Overlaps on one queue", "overlaps", "host", "file", "device", "queue", "spans",
         "overlaps", "overlap_ns", "largest_ns");
}

void tra_gpu_write_digest(tra_report *report, const tra_gpu_findings *findings, int64_t rows)
{
    const tra_gpu_activity *activity = findings->activity;
    digest self = {report, activity, findings, rows};
    if (!findings->kernels && !findings->copies && !findings->devices && !findings->gaps) {
        say(&self, activity->has_work ? "There is no GPU work to report within the filters."
                                      : "There is no GPU work to report.");
        end_paragraph(&self);
        tra_buffer_free(&self.text);
        return;
    }
    if (findings->devices)
        tell_idle_time(&self);
    tell_causes(&self);
    end_paragraph(&self);
    tell_hidden(&self, "Communication", findings->communication_ns,
                findings->hidden_communication_ns);
    tell_hidden(&self, "Copying", findings->copy_ns, findings->hidden_copy_ns);
    tell_short_kernels(&self);
    tell_overlaps(&self);
    end_paragraph(&self);
    tell_limits(&self);
    end_paragraph(&self);
    show_tables(&self);
    tra_buffer_free(&self.text);
}
