/* The GPU report as text: the largest loss, the other findings, and then the few tables that bear
 * on them. */
#include "analyze/gpu/findings.h"
#include "base/number.h"
#include "base/text.h"
#include "table/order.h"
#include "table/prose.h"

#include <inttypes.h>

enum {
    MOST_COLUMNS = 12,
    MOST_TABLES = 4,  /* beside that of the devices */
    MOST_DEVICES = 4, /* with a row each */
    MOST_CLASSES = 3,
    LONGEST_NAME = 80,
    /* Percentages of the GPUs' time. */
    LARGE_LOSS = 10,
    NOTABLE_LOSS = 5,
};

/* The ways to lose time. */
typedef enum loss {
    STRAGGLER,
    HOST,
    COMMUNICATION,
    COPIES,
    OTHER_IDLE,
    NO_LOSS
} loss;

typedef struct digest {
    tra_report *report;
    tra_gpu_findings *findings;
    const tra_plan *plan;
    tra_int128 lost_ns[NO_LOSS];
    loss lead;
    int tables_left;
    tra_prose prose;
} digest;

static bool reaches(tra_int128 part, tra_int128 whole, int percent)
{
    return part > 0 && part * 100 >= whole * percent;
}

/* Shows those of these columns, which end with NULL, that the table has and does not hide. The one
 * table that was chosen is shown whether or not it is `telling`. */
static void show(digest *self, bool is_telling, const char *heading, const char *name,
                 const char *const *columns)
{
    const tra_table *table = tra_report_find_table(self->report, name);
    if (!table || !table->row_count || !(self->plan->chosen || (is_telling && self->tables_left)))
        return;
    self->tables_left--;
    const char *shown[MOST_COLUMNS + 1] = {0};
    for (size_t count = 0; *columns && count < MOST_COLUMNS; columns++) {
        int column = tra_table_find_column(table, *columns);
        if (column >= 0 && table->columns[column].spec.visibility != TRA_HIDDEN)
            shown[count++] = *columns;
    }
    tra_report_add_section(self->report, heading,
                           tra_table_select(table, shown, self->plan->digest_rows));
}

#define SHOW(self, is_telling, heading, name, ...)                                                 \
    show(self, is_telling, heading, name, (const char *[]){__VA_ARGS__, NULL})

/* The first rows of a table in its own order, whatever "sort" and "top" made of the report's. */
static tra_table *first_rows(digest *self, const char *name, int64_t count)
{
    static const tra_table_spec kernels = {"kernels", 0, tra_gpu_kernels_table, "gpu_ns",
                                           TRA_DESCENDING};
    const tra_table_spec *spec =
        strcmp(name, kernels.name) == 0 ? &kernels : self->plan->spec->tables;
    while (strcmp(spec->name, name) != 0)
        spec++;
    tra_table *table = tra_request_build(&(tra_table_request){self->findings, spec, NULL, count});
    if (table && !table->failed)
        return table;
    self->prose.text.failed = true;
    tra_table_free(table);
    return NULL;
}

/* Absent if there is no such row. */
static tra_text text_at(const tra_table *table, size_t row, const char *column)
{
    return table && row < table->row_count
               ? tra_column_text(&table->columns[tra_table_find_column(table, column)], row)
               : TRA_NO_TEXT;
}

static int64_t time_at(const tra_table *table, size_t row, const char *column)
{
    return tra_max(table->columns[tra_table_find_column(table, column)].integers[row], 0);
}

static bool has_table(const digest *self, const char *name)
{
    return tra_report_find_table(self->report, name) != NULL;
}

static bool are_doubtful(const tra_gpu_waits *waits)
{
    return reaches(waits->doubtful_ns, waits->wait_ns, 25) ||
           reaches(waits->doubtful, waits->matched, 25);
}

/* One rank caused at least twice its even share of the waiting, or of two ranks most of it; and the
 * times bear that out. */
static bool has_straggler(const tra_gpu_waits *waits)
{
    return waits->caused_ns && waits->caused_ns * tra_max(waits->ranks, 3) >= 2 * waits->wait_ns &&
           !are_doubtful(waits);
}

static void weigh_losses(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const tra_gpu_usage *use = &found->use;
    tra_int128 *lost = self->lost_ns;
    lost[HOST] = found->late_ns + found->launching_ns;
    lost[OTHER_IDLE] = found->queued_ns + found->unexplained_ns;
    lost[COMMUNICATION] = tra_gpu_exposed_ns(use);
    lost[COPIES] = use->busy_ns[TRA_BUSY] - use->busy_ns[TRA_BUSY_COMPUTE_OR_COMMUNICATION];
    /* A wait that is hidden behind compute costs nothing. */
    if (has_straggler(&found->waits))
        lost[STRAGGLER] = found->waits.caused_ns < lost[COMMUNICATION] ? found->waits.caused_ns
                                                                       : lost[COMMUNICATION];
    loss largest = HOST;
    for (loss each = HOST; each < NO_LOSS; each++)
        largest = lost[each] > lost[largest] ? each : largest;
    /* A straggler also shows as the others' communication, and maybe as its own idle time. */
    if (reaches(lost[STRAGGLER], lost[largest], 50))
        largest = STRAGGLER;
    self->lead =
        reaches(lost[largest], use->span_ns, largest == STRAGGLER ? NOTABLE_LOSS : LARGE_LOSS)
            ? largest
            : NO_LOSS;
}

static bool is_notable(const digest *self, loss which)
{
    return reaches(self->lost_ns[which], self->findings->use.span_ns, NOTABLE_LOSS);
}

/* Under a graph's replay, for one, operators tell of too little. */
static bool do_operators_explain(const tra_gpu_findings *found)
{
    return reaches(found->operator_ns, found->work_ns, 50);
}

/* Whether the idle time is in many small gaps, which cheaper launches could close. */
static bool is_idle_time_scattered(const tra_gpu_findings *found)
{
    return !reaches(found->longest_gap_ns, tra_gpu_idle_ns(&found->use), 25);
}

static void tell_straggler(digest *self)
{
    const tra_gpu_waits *waits = &self->findings->waits;
    tra_begin_sentence(&self->prose);
    tra_say_format(&self->prose, "Rank %" PRId64 " is a straggler: it came last to %" PRId64 " of ",
                   waits->straggler, waits->times_last);
    tra_say_count(&self->prose, "", waits->times_present, "collective", "collectives");
    tra_say_time(&self->prose, ", and the others waited ", waits->caused_ns);
    tra_say_share(&self->prose, " for it, ", waits->caused_ns, self->findings->use.span_ns);
    tra_say(&self->prose, " of all the GPUs' time.");
}

/* Names what the host was doing, if one thing stands out. */
static void tell_host_activity(digest *self)
{
    tra_table *idle = first_rows(self, "idle", 1);
    tra_text marker = text_at(idle, 0, "host_marker"), call = text_at(idle, 0, "host_call");
    if ((marker.size || call.size) &&
        reaches(time_at(idle, 0, "idle_ns"), self->lost_ns[HOST], 33)) {
        tra_say_share(&self->prose, ", ", time_at(idle, 0, "idle_ns"), self->lost_ns[HOST]);
        tra_say_name(&self->prose, " of that in ", call.size ? call : marker);
    }
    tra_table_free(idle);
}

static void tell_largest_work(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    bool by_operator = do_operators_explain(found);
    const char *key = by_operator ? "operator" : "kernel";
    tra_table *costliest = first_rows(self, by_operator ? "operators" : "kernels", 3);
    size_t row = 0;
    while (row < 2 && !text_at(costliest, row, key).size) /* two rows may have no operator */
        row++;
    tra_say_share(&self->prose,
                  "The run is bound by its kernels: ", found->use.busy_ns[TRA_BUSY_COMPUTE],
                  found->use.span_ns);
    tra_say(&self->prose, " of the time went to compute");
    tra_text name = text_at(costliest, row, key);
    if (name.size) {
        tra_buffer scratch = {0};
        tra_say_format(&self->prose, ", and the costliest %s is ",
                       by_operator && !found->has_operators ? "innermost marker" : key);
        tra_say_name(&self->prose, "", by_operator ? name : tra_short_name(&scratch, name));
        tra_say_share(&self->prose, ", with ", time_at(costliest, row, "gpu_ns"), found->work_ns);
        tra_say(&self->prose, " of the work");
        self->prose.text.failed |= scratch.failed;
        tra_buffer_free(&scratch);
    }
    tra_say(&self->prose, ".");
    tra_table_free(costliest);
}

/* Such as a start-up, which says little of the rest of the run. */
static void tell_dominant_gap(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (found->gaps < 2 || !reaches(found->longest_gap_ns, tra_gpu_idle_ns(&found->use), 67))
        return;
    tra_say_time(&self->prose, " One gap of ", found->longest_gap_ns);
    tra_say_share(&self->prose, " is ", found->longest_gap_ns, tra_gpu_idle_ns(&found->use));
    tra_say(&self->prose, " of the idle time.");
}

static void tell_largest_loss(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const char *const words[][2] = {
        [HOST] = {"The run is host-bound: ", " went to waiting for the host to launch work"},
        [COMMUNICATION] = {"The largest loss is exposed communication: ",
                           " went to communicating with no compute running"},
        [COPIES] = {"The largest loss is copying: ",
                    " went to copies and fills with nothing else running"},
        [OTHER_IDLE] =
            {"The largest loss is idle time: ",
             found->queued_ns > found->unexplained_ns
                 ? " passed between work that was already queued"
                 : " passed with nothing running, for a cause that the trace does not record"},
    };
    if (self->lead == STRAGGLER) {
        tell_straggler(self);
    } else if (self->lead == NO_LOSS) {
        tell_largest_work(self);
    } else {
        tra_say_share(&self->prose, words[self->lead][0], self->lost_ns[self->lead],
                      found->use.span_ns);
        tra_say(&self->prose,
                found->device_rows.count == 1 ? " of the GPU's time" : " of the GPUs' time");
        tra_say(&self->prose, words[self->lead][1]);
        if (self->lead == HOST)
            tell_host_activity(self);
        tra_say(&self->prose, ".");
        if (self->lead == HOST || self->lead == OTHER_IDLE)
            tell_dominant_gap(self);
    }
}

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
    tra_table *classes = first_rows(self, "classes", MOST_CLASSES);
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
        tell_straggler(self);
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

static void put_gpu(tra_table *spread, const tra_table *devices, uint32_t row)
{
    int64_t rank = devices->columns[tra_table_find_column(devices, "rank")].integers[row];
    int64_t number = devices->columns[tra_table_find_column(devices, "device")].integers[row];
    tra_buffer label = {0};
    if (rank != TRA_NULL_INT)
        tra_buffer_format(&label, "rank %" PRId64, rank);
    else
        tra_buffer_add_text(
            &label, text_at(devices, row, text_at(devices, row, "host").size ? "host" : "file"));
    if (number != TRA_NULL_INT)
        tra_buffer_format(&label, ", GPU %" PRId64, number);
    tra_table_put_text(spread, tra_buffer_text(&label));
    spread->failed |= label.failed;
    tra_buffer_free(&label);
}

static void show_spread(digest *self)
{
    static const tra_column_spec columns[] = {
        {"time", TRA_AS_TEXT},        {"least_ns", TRA_AS_DURATION}, {"median_ns", TRA_AS_DURATION},
        {"most_ns", TRA_AS_DURATION}, {"least_on", TRA_AS_TEXT},     {"most_on", TRA_AS_TEXT}};
    static const char *const times[][2] = {{"compute", "compute_busy_ns"},
                                           {"exposed communication", "exposed_communication_ns"},
                                           {"idle", "idle_ns"}};
    tra_table *devices = first_rows(self, "devices", 0),
              *spread = devices ? TRA_TABLE_OF(columns) : NULL;
    for (size_t i = 0; spread && i < TRA_COUNT(times); i++) {
        uint32_t *rows = tra_table_sorted_rows(devices, times[i][1], TRA_ASCENDING);
        size_t last = devices->row_count - 1;
        spread->failed |= !rows;
        if (rows && time_at(devices, rows[last], times[i][1])) {
            tra_table_put_string(spread, times[i][0]);
            tra_table_put_int(spread, time_at(devices, rows[0], times[i][1]));
            tra_table_put_int(spread, time_at(devices, rows[last / 2], times[i][1]));
            tra_table_put_int(spread, time_at(devices, rows[last], times[i][1]));
            put_gpu(spread, devices, rows[0]);
            put_gpu(spread, devices, rows[last]);
        }
        free(rows);
    }
    tra_report_add_section(self->report, "Spread over the GPUs", spread);
    tra_table_free(devices);
}

static void show_kernels(digest *self)
{
    if (self->plan->chosen || !self->tables_left || !self->findings->kernels)
        return;
    self->tables_left--;
    tra_report_add_section(self->report, "GPU time by kernel",
                           first_rows(self, "kernels", self->plan->digest_rows));
}

/* Markers that hold next to nothing or everything, or that are the steps, would say nothing new. */
static bool have_markers_news(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (!found->has_operators)
        return found->marked_ns > 0;
    tra_table *markers = first_rows(self, "markers", 0);
    bool has_news = false;
    for (size_t row = 0; markers && row < markers->row_count; row++)
        has_news |= !tra_gpu_is_step(found->options, text_at(markers, row, "marker")) &&
                    reaches(time_at(markers, row, "gpu_ns"), found->work_ns, NOTABLE_LOSS) &&
                    !reaches(time_at(markers, row, "gpu_ns"), found->work_ns, 100 - NOTABLE_LOSS);
    tra_table_free(markers);
    return has_news;
}

/* In order of use, as only the first few are shown. */
static void show_tables(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    bool is_idle = is_notable(self, HOST) || is_notable(self, OTHER_IDLE);
    self->tables_left = 1;
    if (found->device_rows.count > MOST_DEVICES && !self->plan->chosen)
        show_spread(self);
    else
        SHOW(self, true, "Devices", "devices", "host", "file", "rank", "device", "process",
             "kernels", "span_ns", "busy_ns", "idle_ns", "busy_share",
             found->use.busy_ns[TRA_BUSY_COMMUNICATION] ? "exposed_communication_ns"
                                                        : "kernel_busy_ns",
             "copy_busy_ns");
    self->tables_left = MOST_TABLES;
    SHOW(self, is_notable(self, STRAGGLER), "Ranks by the waiting that they caused", "ranks",
         "rank", "collectives", "times_last", "waited_ns", "caused_ns");
    SHOW(self,
         is_notable(self, COMMUNICATION) && !is_notable(self, STRAGGLER) && found->waits.wait_ns &&
             !are_doubtful(&found->waits),
         "Collectives with the most waiting", "collectives", "name", "group", "index", "ranks",
         "bytes", "straggler", "wait_ns", "shortest_ns", "bus_bytes_per_second");
    SHOW(self, is_notable(self, COPIES), "Copies", "copies", "direction", "copies", "total_ns",
         "bytes", "bytes_per_second");
    SHOW(self, is_notable(self, HOST), "Idle time by what the host was doing", "idle", "cause",
         "host_marker", "host_call", "idle_ns", "share");
    SHOW(self, found->has_operators && reaches(found->operator_ns, found->work_ns, LARGE_LOSS),
         "GPU time by operator", "operators", "operator", "reason", "shapes", "dtypes", "calls",
         "kernels", "copies", "gpu_ns", "share");
    if (!do_operators_explain(found) && self->lead == NO_LOSS)
        show_kernels(self);
    SHOW(self,
         is_idle && (is_notable(self, HOST) ? !is_idle_time_scattered(found)
                                            : reaches(found->longest_gap_ns,
                                                      tra_gpu_idle_ns(&found->use), NOTABLE_LOSS)),
         "Longest gaps", "gaps", "host", "file", found->device_rows.count > 1 ? "rank" : "",
         found->device_rows.count > 1 ? "device" : "", "idle_ns", "cause", "host_marker",
         "host_call", "next");
    SHOW(self, have_markers_news(self), "GPU time by marker", "markers", "marker", "ranges",
         "host_ns", "kernels", "copies", "gpu_ns", "share");
    SHOW(self,
         is_notable(self, HOST) && is_idle_time_scattered(found) &&
             reaches(found->shorter_kernels, found->launched_kernels, 25),
         "Kernels by the cost of launching them", "launches", "kernel", "launches", "shorter",
         "call_ns", "kernel_ns", "mean_delay_ns");
    /* The sentences say enough of the rest. */
    const tra_table_spec *chosen = self->plan->chosen;
    if (chosen && self->tables_left == MOST_TABLES && !has_table(self, "devices"))
        tra_report_add_section(self->report, chosen->name,
                               tra_table_share(tra_report_find_table(self->report, chosen->name)));
}

static void tell_findings(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const tra_gpu_usage *use = &found->use;
    if (!self->plan->chosen && use->span_ns) {
        weigh_losses(self);
        tell_largest_loss(self);
        tra_end_paragraph(&self->prose, "");
    }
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
    show_tables(self);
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
