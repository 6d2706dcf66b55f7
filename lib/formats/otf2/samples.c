#include "formats/otf2/samples.h"

#include <inttypes.h>
#include <math.h>

/* One member of one metric. */
typedef struct tra_otf2_channel {
    uint32_t series; /* TRA_NONE if the member is not defined */
    OTF2_MetricTiming timing;
    double multiplier, divisor; /* apart, since a negative power of ten is not exact */
    bool has_previous;
    tra_sample previous;
} channel;

static enum tra_metric_mode mode_of(OTF2_MetricMode mode)
{
    if ((mode & OTF2_METRIC_VALUE_MASK) != OTF2_METRIC_VALUE_ACCUMULATED)
        return TRA_METRIC_GAUGE;
    return mode == OTF2_METRIC_ACCUMULATED_START ? TRA_METRIC_CUMULATIVE : TRA_METRIC_COUNTER;
}

static const tra_otf2_member *find_member(const tra_otf2_archive *archive,
                                          const tra_otf2_metric *metric, size_t position)
{
    if (metric && metric->is_instance)
        metric = TRA_OTF2_FIND(archive->metrics, metric->class_id);
    if (!metric || position >= metric->member_count)
        return NULL;
    return TRA_OTF2_FIND(archive->members,
                         archive->class_members.items[metric->first_member + position]);
}

/* The name of what an instance describes. If that is a GPU, `device` becomes its number. */
static tra_text find_scope(const tra_otf2_archive *archive, const tra_otf2_metric *instance,
                           int64_t *device)
{
    if (instance->scope_type == OTF2_SCOPE_LOCATION) {
        const tra_otf2_location *location = TRA_OTF2_FIND(archive->locations, instance->scope);
        if (location && location->device != TRA_NULL_INT)
            *device = location->device;
        return location ? tra_otf2_name(archive, location->name) : TRA_NO_TEXT;
    }
    if (instance->scope_type == OTF2_SCOPE_LOCATION_GROUP) {
        const tra_otf2_group *group = TRA_OTF2_FIND(archive->groups, instance->scope);
        if (group && group->device != TRA_NULL_INT)
            *device = group->device;
        return group ? tra_otf2_name(archive, group->name) : TRA_NO_TEXT;
    }
    const tra_otf2_node *node = instance->scope_type == OTF2_SCOPE_SYSTEM_TREE_NODE
                                    ? TRA_OTF2_FIND(archive->nodes, instance->scope)
                                    : NULL;
    return node ? tra_otf2_name(archive, node->name) : TRA_NO_TEXT;
}

static uint32_t add_series(tra_otf2_samples *self, const tra_otf2_metric *metric,
                           const tra_otf2_member *member)
{
    tra_trace *trace = self->decoding->trace;
    tra_series series = {.track = self->track,
                         .device = trace->tracks.items[self->track].device,
                         .mode = mode_of(member->mode)};
    tra_text scope =
        metric->is_instance ? find_scope(self->archive, metric, &series.device) : TRA_NO_TEXT;
    tra_buffer name = {0};
    tra_buffer_add_text(&name, tra_otf2_string(self->archive, member->name));
    /* Otherwise the values of several scopes would run together as one series. */
    if (metric->has_sibling && series.device == TRA_NULL_INT)
        tra_buffer_format(&name, " (%s #%" PRIu64 ")", scope.data ? scope.data : "scope",
                          metric->scope);
    series.name = tra_trace_intern(trace, tra_buffer_text(&name));
    series.unit = tra_trace_intern(trace, tra_otf2_name(self->archive, member->unit));
    trace->failed |= name.failed;
    tra_buffer_free(&name);
    uint32_t index = tra_trace_find_series(trace, series);
    trace->failed |= index == TRA_NONE;
    return index;
}

static channel make_channel(tra_otf2_samples *self, OTF2_MetricRef id, size_t position)
{
    const tra_otf2_metric *metric = TRA_OTF2_FIND(self->archive->metrics, id);
    const tra_otf2_member *member = find_member(self->archive, metric, position);
    if (!member || !tra_otf2_string(self->archive, member->name).data)
        return (channel){.series = TRA_NONE};
    double scale = pow(member->base == OTF2_BASE_BINARY ? 2 : 10, fabs((double)member->exponent));
    return (channel){.series = add_series(self, metric, member),
                     .timing = member->mode & OTF2_METRIC_TIMING_MASK,
                     .multiplier = member->exponent > 0 ? scale : 1,
                     .divisor = member->exponent < 0 ? scale : 1};
}

/* NULL when out of memory. */
static channel *find_channel(tra_otf2_samples *self, OTF2_MetricRef id, size_t position)
{
    uint64_t key = tra_map_pair(id, (uint32_t)position);
    uint32_t number = tra_map_get(&self->channel_numbers, key);
    if (number != TRA_NONE)
        return &self->channels.items[number];
    channel made = make_channel(self, id, position);
    if (TRA_PUSH(&self->channels, made) &&
        tra_map_put(&self->channel_numbers, key, (uint32_t)self->channels.count - 1))
        return &TRA_LAST(&self->channels);
    self->decoding->trace->failed = true;
    return NULL;
}

static double value_of(OTF2_Type type, OTF2_MetricValue value)
{
    if (type == OTF2_TYPE_UINT64)
        return (double)value.unsigned_int;
    if (type == OTF2_TYPE_INT64)
        return (double)value.signed_int;
    return type == OTF2_TYPE_DOUBLE ? value.floating_point : NAN;
}

/* A value holds at its time, since the last one, or until the next. */
static void store(tra_trace *trace, channel *to, int64_t time, double value)
{
    tra_sample sample = {time, time, value, to->series};
    if (to->timing == OTF2_METRIC_TIMING_LAST && to->has_previous)
        sample.start = to->previous.end;
    if (to->timing != OTF2_METRIC_TIMING_NEXT) {
        tra_trace_push_sample(trace, sample);
    } else if (to->has_previous) {
        to->previous.end = time;
        tra_trace_push_sample(trace, to->previous);
    }
    to->previous = sample;
    to->has_previous = true;
}

void tra_otf2_samples_add(tra_otf2_samples *self, uint64_t time, OTF2_MetricRef metric,
                          size_t count, const OTF2_Type *types, const OTF2_MetricValue *values)
{
    tra_diagnostics *diagnostics = self->decoding->diagnostics;
    tra_place place = tra_in_file(self->archive->name);
    tra_uint128 nanoseconds = tra_otf2_nanoseconds(&self->archive->clock, time);
    for (size_t i = 0; i < count; i++) {
        channel *to = find_channel(self, metric, i);
        if (!to)
            return;
        double raw = value_of(types[i], values[i]), value = raw * to->multiplier / to->divisor;
        if (to->series != TRA_NONE && isfinite(raw) && !tra_counts_exactly(raw))
            self->decoding->trace->series.items[to->series].is_rounded = true;
        if (to->series == TRA_NONE)
            tra_warn(diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, place,
                     "a sample is left out: metric %" PRIu32 " is not defined", metric);
        else if (!isfinite(value) || nanoseconds > INT64_MAX)
            tra_warn(diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, place,
                     "a sample is left out: its value or its time is out of range");
        else
            store(self->decoding->trace, to, (int64_t)nanoseconds, value);
    }
}

void tra_otf2_samples_finish(tra_otf2_samples *self)
{
    for (size_t i = 0; i < self->channels.count; i++) {
        const channel *from = &self->channels.items[i];
        if (from->timing == OTF2_METRIC_TIMING_NEXT && from->has_previous)
            tra_trace_push_sample(self->decoding->trace, from->previous);
    }
}

void tra_otf2_samples_release(tra_otf2_samples *self)
{
    tra_map_free(&self->channel_numbers);
    free(self->channels.items);
}
