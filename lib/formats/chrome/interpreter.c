#include "formats/chrome/interpreter.h"

#include "formats/chrome/reserved.h"

void tra_chrome_interpreter_init(tra_chrome_interpreter *self, tra_decoding *decoding)
{
    *self = (tra_chrome_interpreter){.decoding = decoding,
                                     .trace = decoding->trace,
                                     .wants = decoding->wants,
                                     .rank = TRA_NULL_INT,
                                     .latest_time = INT64_MIN,
                                     .first_free = TRA_NONE};
}

static void add_metadata(tra_chrome_interpreter *self)
{
    tra_text what = tra_raw_event_text(self->event, TRA_FIELD_NAME);
    if (tra_text_equals(what, TRA_TEXT(TRA_CHROME_METRIC)))
        tra_chrome_declare_metric(self);
    else
        tra_chrome_describe_track(self, what);
}

static void add_timed(tra_chrome_interpreter *self, char phase)
{
    int64_t time;
    if (!tra_chrome_take_time(self, &time))
        return;
    if (phase == 'i' || phase == 'I')
        tra_chrome_add_memory_samples(self, time);
    if (phase == 'C')
        tra_chrome_add_samples(self, time);
    else if (!(self->wants & TRA_WANT_SPANS))
        return;
    else if (phase == 'B' || phase == 'b' || phase == 'S')
        tra_chrome_begin_span(self, time, phase != 'B');
    else if (phase == 'E' || phase == 'e' || phase == 'F')
        tra_chrome_end_span(self, time, phase != 'E');
    else if (phase == 's' || phase == 't' || phase == 'f')
        tra_chrome_add_flow_event(self, time, phase);
    else
        tra_chrome_add_instant(self, time);
}

void tra_chrome_add_other(tra_chrome_interpreter *self, char phase)
{
    if (strchr("beBEiInRCstfSF", phase))
        add_timed(self, phase);
    else if (phase == 'M')
        add_metadata(self);
    else if (strchr("TpPNODVvc()=", phase))
        TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_UNAVAILABLE,
                        "passed over an event of phase '%c', which is neither a span nor a counter",
                        phase);
    else
        TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT, "skipped an event whose \"ph\" is unknown");
}

void tra_chrome_interpreter_restart(tra_chrome_interpreter *self)
{
    self->wants = self->decoding->wants;
    self->latest_time = INT64_MIN;
    self->has_late_gpu = false;
    for (size_t i = 0; i < self->tracks.count; i++)
        self->tracks.items[i].stack = TRA_CHROME_EMPTY_STACK;
    self->first_free = TRA_NONE;
    for (uint32_t i = 0; i < self->open_spans.count; i++) {
        self->open_spans.items[i].is_open = false;
        self->open_spans.items[i].next = self->first_free;
        self->first_free = i;
    }
    tra_pool_clear(&self->async_keys);
    self->async_stacks.count = self->open_async_count = 0;
    tra_trace_clear_events(self->trace);
    self->trace->metadata.count = 0;
}

void tra_chrome_interpreter_release(tra_chrome_interpreter *self)
{
    for (size_t i = 0; i < self->open_spans.count; i++) {
        tra_buffer_free(&self->open_spans.items[i].detail);
        tra_buffer_free(&self->open_spans.items[i].arguments);
    }
    tra_buffer_free(&self->key);
    tra_buffer_free(&self->arguments);
    tra_pool_free(&self->process_keys);
    tra_pool_free(&self->rank_keys);
    tra_pool_free(&self->async_keys);
    tra_pool_free(&self->counter_keys);
    tra_map_free(&self->rocprof_copies);
    free(self->roles.items);
    free(self->processes.items);
    free(self->tracks.items);
    free(self->open_spans.items);
    free(self->async_stacks.items);
    free(self->counter_series.items);
}
