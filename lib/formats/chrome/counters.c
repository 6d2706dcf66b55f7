/* Counter events, whose every argument is a sample of its own series; and the allocator's
 * events, which are samples too. */
#include "base/text.h"
#include "formats/chrome/interpreter.h"
#include "formats/pytorch_words.h"

#include <inttypes.h>
#include <stdio.h>

/* Where the series for one argument of a counter is noted; NULL when out of memory. */
static uint32_t *series_slot(tra_chrome_interpreter *self, tra_text counter, tra_text argument)
{
    tra_chrome_key_start(self, tra_raw_event_text(self->event, TRA_FIELD_PID));
    tra_chrome_key_add(self, counter);
    tra_chrome_key_add(self, argument);
    tra_chrome_key_add(self, tra_raw_event_text(self->event, TRA_FIELD_ID));
    uint32_t id = self->trace->failed ? 0 : tra_chrome_key_find(self, &self->counter_keys);
    if (id > self->counter_series.count && !TRA_PUSH(&self->counter_series, TRA_NONE))
        self->trace->failed = true;
    return self->trace->failed ? NULL : &self->counter_series.items[id - 1];
}

void tra_chrome_declare_metric(tra_chrome_interpreter *self)
{
    const tra_raw_event *event = self->event;
    tra_text counter = tra_chrome_text_argument(event, "counter");
    tra_text metric = tra_chrome_text_argument(event, "metric"),
             tid = tra_chrome_text_argument(event, "tid");
    int64_t mode = tra_chrome_int_argument(event, "mode");
    if (!counter.data)
        return;
    tra_series series = {
        .name = tra_trace_intern(self->trace, metric.data ? metric : counter),
        .unit = tra_trace_intern(self->trace, tra_chrome_text_argument(event, "unit")),
        .track = tid.data ? tra_chrome_find_thread(self, tid) : TRA_NONE,
        .device = tra_chrome_int_argument(event, "device"),
        .mode = mode > 0 && mode <= TRA_METRIC_CUMULATIVE ? (enum tra_metric_mode)mode
                                                          : TRA_METRIC_GAUGE,
        .is_unmapped = tra_chrome_flag_argument(event, "unmapped")};
    uint32_t *slot = series_slot(self, counter, TRA_TEXT("value"));
    if (slot)
        *slot = tra_trace_find_series(self->trace, series);
}

/* "COUNTER.ARGUMENT", unless the argument's name adds nothing. */
static uint32_t metric_name(tra_chrome_interpreter *self, tra_text counter, tra_text argument)
{
    tra_buffer *name = &self->key;
    tra_text id = tra_raw_event_text(self->event, TRA_FIELD_ID);
    name->size = 0;
    tra_buffer_add_text(name, counter);
    if (id.size)
        tra_buffer_format(name, "[%.*s]", (int)id.size, id.data);
    if (argument.size && !tra_text_equals_any_case(counter, argument) &&
        !tra_text_equals(argument, TRA_TEXT("value"))) {
        tra_buffer_add_byte(name, '.');
        tra_buffer_add_text(name, argument);
    }
    self->trace->failed |= name->failed;
    return tra_trace_intern(self->trace, tra_buffer_text(name));
}

/* A counter belongs to its process, so it goes on a track of that process that has no thread. */
static uint32_t add_series(tra_chrome_interpreter *self, tra_text counter, tra_text argument)
{
    uint32_t track = tra_chrome_find_thread(self, TRA_TEXT("Counters"));
    if (track == TRA_NONE)
        return TRA_NONE;
    tra_series series = {
        .name = metric_name(self, counter, argument), .track = track, .device = TRA_NULL_INT};
    return tra_trace_find_series(self->trace, series);
}

void tra_chrome_add_samples(tra_chrome_interpreter *self, int64_t time)
{
    if (!(self->wants & TRA_WANT_SAMPLES))
        return;
    const tra_raw_event *event = self->event;
    tra_text counter = tra_raw_event_text(event, TRA_FIELD_NAME);
    tra_sample sample = {.start = time};
    int64_t length;
    if (!tra_chrome_time(event, TRA_FIELD_DUR, &length) || length < 0 ||
        __builtin_add_overflow(time, length, &sample.end))
        sample.end = time;
    for (size_t i = 0; i < event->arguments.count; i++) {
        const tra_json_member *member = &event->arguments.items[i];
        if (!tra_parse_real(member->value.text, &sample.value)) {
            TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                            "skipped a counter value that is not a number");
            continue;
        }
        uint32_t *slot = series_slot(self, counter, member->name);
        if (!slot)
            return;
        if (*slot == TRA_NONE)
            *slot = add_series(self, counter, member->name);
        sample.series = *slot;
        tra_trace_push_sample(self->trace, sample);
    }
}

static void add_memory_sample(tra_chrome_interpreter *self, uint32_t track, const char *metric,
                              int64_t time, int64_t bytes)
{
    if (bytes == TRA_NULL_INT)
        return;
    tra_series series = {.name = tra_trace_intern(self->trace, tra_text_of(metric)),
                         .unit = tra_trace_intern(self->trace, TRA_TEXT("bytes")),
                         .track = track,
                         .device = self->tracks.items[track].device};
    tra_trace_push_sample(self->trace, (tra_sample){time, time, (double)bytes,
                                                    tra_trace_find_series(self->trace, series)});
}

void tra_chrome_add_memory_samples(tra_chrome_interpreter *self, int64_t time)
{
    const tra_raw_event *event = self->event;
    /* A timeline of our own has them as counters already. */
    if (!(self->wants & TRA_WANT_SAMPLES) || self->has_declarations ||
        tra_pytorch_role(TRA_NO_TEXT, tra_raw_event_text(event, TRA_FIELD_NAME)) !=
            TRA_SPAN_ALLOCATION)
        return;
    self->arguments.size = 0;
    for (size_t i = 0; i < event->arguments.count; i++) {
        tra_argument argument = tra_chrome_typed(&event->arguments.items[i]);
        tra_arguments_add(&self->arguments, &argument);
    }
    self->trace->failed |= self->arguments.failed;
    tra_allocator_state state;
    if (self->trace->failed || !tra_read_allocator_state(tra_buffer_text(&self->arguments), &state))
        return;
    bool is_host = state.device == TRA_NULL_INT;
    char tid[sizeof "GPU -9223372036854775808 memory"] = "Host memory";
    if (!is_host)
        snprintf(tid, sizeof tid, "GPU %" PRId64 " memory", state.device);
    uint32_t track = tra_chrome_find_thread(self, tra_text_of(tid));
    if (track == TRA_NONE)
        return;
    self->tracks.items[track].device = state.device;
    add_memory_sample(self, track, is_host ? "allocated host memory" : "allocated memory", time,
                      state.allocated);
    if (!is_host)
        add_memory_sample(self, track, "reserved memory", time, state.reserved);
}
