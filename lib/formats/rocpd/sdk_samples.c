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
    VALUE_SAMPLE
};

enum {
    /* What AMD SMI gives for a sensor that the GPU lacks. */
    NO_READING = 65535
};

static enum tra_metric_mode mode_of(tra_text value_type)
{
    return tra_text_equals(value_type, TRA_TEXT("ACCUM"))      ? TRA_METRIC_CUMULATIVE
           : tra_text_equals(value_type, TRA_TEXT("RELATIVE")) ? TRA_METRIC_COUNTER
                                                               : TRA_METRIC_GAUGE;
}

/* A track says whose samples these are, where the GPU's number alone does not. */
static uint32_t find_owner(rocpd_decoder *self, int64_t process, int64_t agent, int64_t gpu)
{
    if (gpu != TRA_NULL_INT && self->file->runs.count == 1)
        return TRA_NONE;
    rocpd_track_key key = tra_rocpd_track_key(self, process, agent, 0);
    uint32_t known = tra_trace_find_track(self->trace, TRA_KEY(key));
    if (TRA_LIKELY(known != TRA_NONE))
        return known;
    tra_track track = tra_gpu_track(gpu);
    const int64_t *row = tra_rocpd_find(self, SDK_AGENTS, agent);
    tra_text type = tra_rocpd_find_text(self, SDK_AGENTS, agent, SDK_AGENT_TYPE);
    track.name = row && type.size && row[SDK_AGENT_NUMBER] != TRA_NULL_INT
                     ? tra_rocpd_format_name(self, "%s %" PRId64, type.data, row[SDK_AGENT_NUMBER])
                     : tra_trace_intern(self->trace, TRA_TEXT("host"));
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
    series.track = find_owner(self, row[SDK_METRIC_PROCESS], row[SDK_METRIC_AGENT], series.device);
    found = tra_trace_find_series(self->trace, series);
    tra_rocpd_remember(self, metric, found);
    return found;
}

static bool is_absent_sensor(rocpd_decoder *self, const tra_sample *sample)
{
    if (sample->value != NO_READING)
        return false;
    tra_text name = tra_trace_name(self->trace, self->trace->series.items[sample->series].name);
    if (!tra_text_equals(name, TRA_TEXT("device_power")) &&
        !tra_text_equals(name, TRA_TEXT("device_temp")) &&
        !tra_text_starts_with(name, TRA_TEXT("device_busy_")))
        return false;
    tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
             tra_in_file(self->decoding->file->name),
             "a sample of %s is 65535, which stands for no reading, and is left out", name.data);
    return true;
}

static void read_value(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    int64_t event = tra_db_int(cells[VALUE_EVENT]), id = tra_db_int(cells[VALUE_SAMPLE]);
    const int64_t *time = id == TRA_NULL_INT ? tra_rocpd_find(self, SDK_TIME_OF_EVENT, event)
                                             : tra_rocpd_find(self, SDK_TIME_OF_SAMPLE, id);
    if (!time) {
        /* A dispatch's hardware counters are its arguments. */
        if (!tra_rocpd_find(self, SDK_KERNEL_EVENTS, event))
            ROCPD_SKIP(self, "belongs to no sample or kernel");
        return;
    }
    tra_sample sample = {time[1], time[1], tra_db_real(cells[VALUE_NUMBER]),
                         find_series(self, tra_db_int(cells[VALUE_METRIC]))};
    if (sample.series == TRA_NONE)
        ROCPD_SKIP(self, "names no metric");
    else if (isnan(sample.value))
        ROCPD_SKIP(self, "has a value that is not a number");
    else if (tra_rocpd_check_times(self, sample.start, sample.end) &&
             !is_absent_sensor(self, &sample))
        tra_trace_push_sample(self->trace, sample);
}

static const rocpd_table values = {
    {"rocpd_pmc_event", TRA_DB_COLUMNS({"event_id"}, TRA_DB_NEEDS("pmc_id"),
                                       {"value", TRA_DB_REAL, TRA_DB_REQUIRED}, {"sample_id"})},
    read_value};

const rocpd_content tra_sdk_samples = {.label = "samples",
                                       .kinds = TRA_KIND_BIT(TRA_KIND_SAMPLE),
                                       .can_slice = true,
                                       .tables = {&values}};
