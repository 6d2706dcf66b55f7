/* The digest's tables: those that bear on what was found, cut to a few rows and columns. */
#include "analyze/gpu/digest.h"
#include "table/order.h"

#include <inttypes.h>

enum {
    MOST_COLUMNS = 12,
    MOST_TABLES = 4,  /* beside that of the devices */
    MOST_DEVICES = 4, /* with a row each */
};

tra_table *tra_gpu_first_rows(digest *self, const char *name, int64_t count)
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
    tra_table *devices = tra_gpu_first_rows(self, "devices", 0),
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
                           tra_gpu_first_rows(self, "kernels", self->plan->digest_rows));
}

/* Markers that hold next to nothing or everything, or that are the steps, would say nothing new. */
static bool have_markers_news(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (!found->has_operators)
        return found->marked_ns > 0;
    tra_table *markers = tra_gpu_first_rows(self, "markers", 0);
    bool has_news = false;
    for (size_t row = 0; markers && row < markers->row_count; row++)
        has_news |= !tra_gpu_is_step(found->options, text_at(markers, row, "marker")) &&
                    reaches(time_at(markers, row, "gpu_ns"), found->work_ns, NOTABLE_LOSS) &&
                    !reaches(time_at(markers, row, "gpu_ns"), found->work_ns, 100 - NOTABLE_LOSS);
    tra_table_free(markers);
    return has_news;
}

/* In order of use, as only the first few are shown. */
void tra_gpu_show_tables(digest *self)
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
