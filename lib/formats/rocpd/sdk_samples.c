/* The sampled metrics of an SDK database.
 *
 * One poll is an event with a row per metric in both rocpd_pmc_event and rocpd_sample. Joining the
 * two would multiply them, so the second serves only to tell the event's time.
 */
#include "formats/rocpd/sdk.h"

#include <inttypes.h>
#include <math.h>

enum {
    VALUE_EVENT,
    VALUE_METRIC,
    VALUE_NUMBER,
    VALUE_SAMPLE,
    VALUE_ID
};

static enum tra_metric_mode mode_of(tra_text value_type)
{
    return tra_text_equals(value_type, TRA_TEXT("ACCUM"))      ? TRA_METRIC_CUMULATIVE
           : tra_text_equals(value_type, TRA_TEXT("RELATIVE")) ? TRA_METRIC_COUNTER
                                                               : TRA_METRIC_GAUGE;
}

/* A track says whose samples these are, where the GPU's number alone does not. */
static uint32_t find_owner(rocpd_decoder *self, int64_t process, int64_t agent, int64_t gpu,
                           int64_t core)
{
    if (gpu != TRA_NULL_INT && self->file->runs.count == 1)
        return TRA_NONE;
    rocpd_track_key key = tra_rocpd_track_key(self, process, agent, core);
    uint32_t known = tra_trace_find_track(self->trace, TRA_KEY(key));
    if (TRA_LIKELY(known != TRA_NONE))
        return known;
    tra_track track = tra_gpu_track(gpu);
    const int64_t *row = tra_rocpd_find(self, SDK_AGENTS, agent);
    tra_text type = tra_rocpd_find_text(self, SDK_AGENTS, agent, SDK_AGENT_TYPE);
    track.name = row && type.size && row[SDK_AGENT_NUMBER] != TRA_NULL_INT
                     ? tra_rocpd_format_name(self, "%s %" PRId64, type.data, row[SDK_AGENT_NUMBER])
                     : tra_trace_intern(self->trace, TRA_TEXT("host"));
    if (core != TRA_NULL_INT && track.name)
        track.name = tra_rocpd_format_name(self, "%s core %" PRId64,
                                           tra_trace_name(self->trace, track.name).data, core);
    track.process = tra_sdk_process(self, process);
    return tra_trace_push_keyed_track(self->trace, track, TRA_KEY(key));
}

/* TRA_NONE if there is no such metric. */
static uint32_t find_series(rocpd_decoder *self, int64_t metric)
{
    uint32_t found = tra_map_get(&self->memo, (uint64_t)metric);
    if (TRA_LIKELY(found != TRA_NONE))
        return found;
    const tra_db_index *metrics = tra_rocpd_index(self, SDK_METRICS);
    const int64_t *row = tra_db_index_find(metrics, metric);
    if (!row || !tra_db_index_text(metrics, row, SDK_METRIC_NAME).size)
        return TRA_NONE;
    tra_text unit = tra_db_index_text(metrics, row, SDK_METRIC_UNIT);
    tra_series series = {
        .name = tra_trace_intern(self->trace, tra_db_index_text(metrics, row, SDK_METRIC_NAME)),
        .unit = unit.size ? tra_trace_intern(self->trace, unit) : 0,
        .device = tra_sdk_gpu_of(self, row[SDK_METRIC_AGENT]),
        .mode = mode_of(tra_db_index_text(metrics, row, SDK_METRIC_MODE))};
    series.track = find_owner(self, row[SDK_METRIC_PROCESS], row[SDK_METRIC_AGENT], series.device,
                              TRA_NULL_INT);
    found = tra_trace_find_series(self->trace, series);
    tra_rocpd_remember(self, metric, found);
    return found;
}

/* The cores share one metric, and only the name of a sample's track tells them apart. */
static uint32_t find_series_of_core(rocpd_decoder *self, uint32_t whole, int64_t metric,
                                    int64_t track)
{
    tra_series series = self->trace->series.items[whole];
    const int64_t *row =
        series.device == TRA_NULL_INT ? tra_rocpd_find(self, SDK_TRACKS, track) : NULL;
    int64_t core =
        row ? tra_gpu_number_after(tra_rocpd_find_text(self, ROCPD_STRINGS, row[1], 1), "Core [")
            : TRA_NULL_INT;
    if (core == TRA_NULL_INT)
        return whole;
    row = tra_rocpd_find(self, SDK_METRICS, metric);
    series.track =
        find_owner(self, row[SDK_METRIC_PROCESS], row[SDK_METRIC_AGENT], TRA_NULL_INT, core);
    return tra_trace_find_series(self->trace, series);
}

/* The series of a value; TRA_NONE, with a word on why, if it is to be left out. */
static uint32_t check_value(rocpd_decoder *self, const int64_t *time, int64_t metric, double value)
{
    uint32_t series = find_series(self, metric);
    if (series == TRA_NONE) {
        ROCPD_SKIP(self, "names no metric");
        return TRA_NONE;
    }
    tra_text name = tra_trace_name(self->trace, self->trace->series.items[series].name);
    if (isnan(value))
        ROCPD_SKIP(self, "has a value that is not a number");
    else if (tra_gpu_is_absent_reading(name, value))
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                 tra_in_file(self->decoding->file->name),
                 "a sample of %s is 65535, which stands for no reading, and is left out",
                 name.data);
    else if (tra_rocpd_check_times(self, time[1], time[1]))
        return find_series_of_core(self, series, metric, time[2]);
    return TRA_NONE;
}

/* A streamed counter has a value for each place in the hardware, and their sum is the sample. The
 * first row of a time adds them all, wherever the others lie. */
static void sum_values(rocpd_decoder *self, const int64_t *time, int64_t row_id)
{
    const tra_db_index *values = tra_rocpd_index(self, SDK_VALUES_OF_SAMPLE);
    const int64_t *row = tra_db_index_find(values, time[0]);
    if (!row || row[3] != row_id)
        return;
    for (; row; row = tra_db_index_next(values, row)) {
        double value = tra_db_index_real(row, 2);
        tra_rocpd_count(self, check_value(self, time, row[1], value) + 1, value);
    }
    for (size_t i = 0; i < self->counters_used.count; i++) {
        uint32_t used = self->counters_used.items[i];
        double sum = self->counters.items[used].sum;
        if (isfinite(sum))
            tra_trace_push_sample(self->trace, (tra_sample){time[1], time[1], sum, used - 1});
        else
            ROCPD_SKIP(self, "has values whose sum is out of range");
        self->counters.items[used] = (rocpd_counter){0};
    }
    self->counters_used.count = 0;
}

/* The values of kernels and of driver events are their arguments. */
static bool is_argument(rocpd_decoder *self, int64_t event)
{
    if (tra_rocpd_find(self, SDK_KERNEL_EVENTS, event))
        return true;
    const int64_t *row = tra_rocpd_find(self, SDK_EVENTS, event);
    return row && tra_gpu_is_driver_event(
                      tra_rocpd_find_text(self, ROCPD_STRINGS, row[SDK_EVENT_CATEGORY], 1));
}

static void read_value(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    int64_t event = tra_db_int(cells[VALUE_EVENT]), id = tra_db_int(cells[VALUE_SAMPLE]);
    const int64_t *time = id == TRA_NULL_INT ? tra_rocpd_find(self, SDK_TIME_OF_EVENT, event)
                                             : tra_rocpd_find(self, SDK_TIME_OF_SAMPLE, id);
    if (!time) {
        if (!is_argument(self, event))
            ROCPD_SKIP(self, "belongs to no sample or kernel");
    } else if (id != TRA_NULL_INT) {
        sum_values(self, time, tra_db_int(cells[VALUE_ID]));
    } else {
        double value = tra_db_real(cells[VALUE_NUMBER]);
        uint32_t series = check_value(self, time, tra_db_int(cells[VALUE_METRIC]), value);
        if (series != TRA_NONE)
            tra_trace_push_sample(self->trace, (tra_sample){time[1], time[1], value, series});
    }
}

static const rocpd_table values = {
    {"rocpd_pmc_event",
     TRA_DB_COLUMNS({"event_id"}, TRA_DB_NEEDS("pmc_id"), {"value", TRA_DB_REAL, TRA_DB_REQUIRED},
                    {"sample_id"}, TRA_DB_NEEDS("id"))},
    read_value};

const rocpd_content tra_sdk_samples = {.label = "samples",
                                       .kinds = TRA_KIND_BIT(TRA_KIND_SAMPLE),
                                       .can_slice = true,
                                       .tables = {&values}};
