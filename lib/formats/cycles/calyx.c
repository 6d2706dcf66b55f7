#include "formats/cycles/calyx.h"

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/cycles/syntax.h"

#include <inttypes.h>

enum {
    /* Unless told otherwise the Rust profiler stops, without a word, after this many cycles. */
    DEFAULT_CYCLES = 101,
    LINES_PER_STEP = 1024,
    NO_CYCLE = -1,
};

#define NOT_CUT INT64_MAX

typedef struct calyx_decoder {
    tra_decoding *decoding;
    tra_lines lines;
    tra_sampler sampler;
    tra_frames frames;
    int64_t cycle;       /* that the next stack belongs to, or NO_CYCLE */
    int64_t last_cycle;  /* the latest that a line of the dump followed, or NO_CYCLE */
    int64_t clock_ticks; /* of the whole simulation, or TRA_NULL_INT */
    /* Unknown lines since the dump's latest: a log if they end the file, damage if they do not. */
    int64_t stray_lines, first_stray_line;
    bool awaits_stack; /* the latest line was a cycle's number */
    bool is_python, has_stopped;
    int64_t unclosed_from; /* the last cycle known to be whole if the dump is cut; or NOT_CUT */
} calyx_decoder;

static tra_place here(const calyx_decoder *self)
{
    return tra_at_line(self->lines.path, self->lines.number);
}

static bool is_cut(const calyx_decoder *self)
{
    return self->unclosed_from != NOT_CUT;
}

static void note_cut(calyx_decoder *self, const char *cause)
{
    if (is_cut(self))
        return;
    tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_TRUNCATED, here(self),
             "the dump is cut short: %s", cause);
    self->unclosed_from = self->last_cycle - !self->awaits_stack;
}

static void note_stray_line(calyx_decoder *self)
{
    self->cycle = NO_CYCLE;
    if (self->last_cycle != NO_CYCLE && self->stray_lines++ == 0)
        self->first_stray_line = self->lines.number;
}

static void report_stray_lines(calyx_decoder *self)
{
    if (self->stray_lines)
        tra_warn_times(self->decoding->diagnostics, self->stray_lines, TRA_DIAGNOSTIC_BAD_EVENT,
                       tra_at_line(self->lines.path, self->first_stray_line),
                       "a line between cycles is neither a cycle's number nor a stack");
    self->stray_lines = 0;
}

/* A number alone may be a line of a log, so it is checked only once a stack or a blank follows. */
static tra_error *enter_cycle(calyx_decoder *self)
{
    if (self->cycle <= self->last_cycle) {
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED, here(self),
                 "cycle %" PRId64 " follows cycle %" PRId64
                 ", so the rest is not read; give each dump a file of its own",
                 self->cycle, self->last_cycle);
        self->has_stopped = true;
    } else if (!tra_sampler_can_time(&self->sampler, self->cycle)) {
        return tra_error_new(TRA_ERROR_LIMIT, here(self),
                             "cycle %" PRId64 " ends too late for 64-bit nanoseconds with a "
                             "clock-period of %" PRId64 " ns",
                             self->cycle, self->sampler.period_ns);
    } else {
        self->last_cycle = self->cycle;
    }
    return NULL;
}

static tra_error *read_stack(calyx_decoder *self, tra_text stack)
{
    if (!tra_calyx_parse_stack(stack, &self->frames))
        return tra_error_memory();
    if (self->frames.count == 0 && self->cycle == NO_CYCLE) {
        note_stray_line(self);
        return NULL;
    }
    report_stray_lines(self);
    if (self->frames.count == 0 && self->lines.is_partial)
        note_cut(self, "it ends inside a stack");
    else if (self->frames.count == 0)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, here(self),
                 "a stack is skipped: it is not a list such as [main, group, cell [component]]");
    else if (self->cycle == NO_CYCLE)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, here(self),
                 "a stack is skipped: no cycle's number comes before it");
    else
        tra_sampler_sample(&self->sampler, self->cycle, &self->frames);
    return NULL;
}

static void add_sample(calyx_decoder *self, tra_text name, double value)
{
    tra_trace *trace = self->decoding->trace;
    int64_t period = self->sampler.period_ns;
    self->decoding->has_events = true;
    if (!tra_wants(self->decoding, TRA_WANT_SAMPLES))
        return;
    tra_series series = {.name = tra_trace_intern(trace, name),
                         .track = TRA_NONE,
                         .device = TRA_NULL_INT,
                         .mode = TRA_METRIC_GAUGE};
    tra_trace_push_sample(trace, (tra_sample){self->cycle * period, (self->cycle + 1) * period,
                                              value, tra_trace_find_series(trace, series)});
}

static void read_utilization(calyx_decoder *self, tra_text list)
{
    if (self->cycle == NO_CYCLE) {
        note_stray_line(self);
        return;
    }
    /* Without a newline after it, the last number may have lost digits. */
    if (self->lines.is_partial) {
        note_cut(self, "it ends inside a line of utilization");
        return;
    }
    for (tra_text name, number; tra_calyx_next_resource(&list, &name, &number);) {
        double value;
        if (name.size && number.size && tra_parse_real(number, &value))
            add_sample(self, name, value);
        else
            tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, here(self),
                     "a utilization figure is skipped: it is not NAME: NUMBER");
    }
}

static void read_total(calyx_decoder *self, tra_text total)
{
    tra_trace_push_metadata(self->decoding->trace, TRA_TEXT("total_cycles"), total);
    tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_TRUNCATED, here(self),
             "the profiler printed only %" PRId64
             " of %.*s cycles; run it with --print-trace-threshold -1 for all",
             self->last_cycle + 1, (int)tra_min((int64_t)total.size, 20), total.data);
    self->unclosed_from = self->last_cycle;
}

static tra_error *read_line(calyx_decoder *self, tra_text text)
{
    tra_calyx_line line = tra_calyx_classify(text);
    bool is_next_cycle = !self->stray_lines && self->cycle - 1 == self->last_cycle;
    bool is_in_cycle = line.type == TRA_CALYX_STACK || line.type == TRA_CALYX_UTILIZATION ||
                       (line.type == TRA_CALYX_BLANK && is_next_cycle);
    if (self->awaits_stack && is_in_cycle)
        TRA_TRY(enter_cycle(self));
    else if (self->awaits_stack && line.type != TRA_CALYX_BLANK)
        self->cycle = NO_CYCLE; /* the number was never checked, so no later stack may use it */
    self->awaits_stack &= !is_in_cycle && line.type == TRA_CALYX_BLANK;
    if (self->has_stopped)
        return NULL;
    tra_trace *trace = self->decoding->trace;
    switch (line.type) {
    case TRA_CALYX_STACK:
        return read_stack(self, line.content);
    case TRA_CALYX_CYCLE:
        self->awaits_stack = tra_parse_int(line.content, &self->cycle);
        if (!self->awaits_stack)
            note_stray_line(self);
        break;
    case TRA_CALYX_UTILIZATION:
        read_utilization(self, line.content);
        break;
    case TRA_CALYX_CLOCK_TICKS:
        if (memchr(line.content.data, '\r', line.content.size))
            return tra_error_new(TRA_ERROR_FORMAT, here(self),
                                 "lines end in a bare carriage return; convert them first: "
                                 "tr '\\r' '\\n'");
        if (self->clock_ticks == TRA_NULL_INT && tra_parse_int(line.content, &self->clock_ticks))
            tra_trace_push_metadata(trace, TRA_TEXT("clock_ticks"), line.content);
        break;
    case TRA_CALYX_PYTHON_START:
        self->is_python = true;
        break;
    case TRA_CALYX_CONTINUOUS:
        tra_trace_push_metadata(trace, TRA_TEXT("continuous"), line.content);
        self->is_python = true;
        break;
    case TRA_CALYX_TOTAL:
        read_total(self, line.content);
        break;
    case TRA_CALYX_BLANK:
    case TRA_CALYX_OTHER:
        if (self->lines.is_partial && tra_text_starts_with(text, TRA_TEXT("\t")) &&
            self->cycle != NO_CYCLE)
            note_cut(self, "it ends inside a cycle");
        else if (line.type == TRA_CALYX_OTHER)
            note_stray_line(self);
        break;
    }
    return NULL;
}

/* A crash can leave zeros in place of a file's last blocks, which would pass for a closing log. */
static tra_error *read_zeroed_line(calyx_decoder *self, tra_text text)
{
    if (!self->lines.is_partial) {
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED, here(self),
                 "a line is skipped: it holds NUL bytes, as a crash leaves in place of cycles");
        self->cycle = NO_CYCLE;
        self->awaits_stack = false;
        return NULL;
    }
    text = tra_text_take_until(&text, '\0');
    if (text.size)
        TRA_TRY(read_line(self, text));
    note_cut(self, "it ends in NUL bytes");
    return NULL;
}

static void add_number_metadata(tra_trace *trace, const char *key, int64_t value)
{
    tra_buffer digits = {0};
    tra_print_int(&digits, value);
    tra_trace_push_metadata(trace, tra_text_of(key), tra_buffer_text(&digits));
    trace->failed |= digits.failed;
    tra_buffer_free(&digits);
}

static bool looks_cut_by_default(const calyx_decoder *self)
{
    return self->last_cycle + 1 == DEFAULT_CYCLES && !self->is_python && !is_cut(self) &&
           (self->clock_ticks == TRA_NULL_INT || self->clock_ticks > DEFAULT_CYCLES);
}

static tra_error *conclude(calyx_decoder *self)
{
    tra_decoding *decoding = self->decoding;
    const char *damage = self->has_stopped ? NULL : tra_stream_damage(self->lines.stream);
    if (damage)
        note_cut(self, damage);
    if (self->awaits_stack && !self->stray_lines)
        note_cut(self, "it ends at a cycle's number");
    if (self->last_cycle == NO_CYCLE && self->is_python && !is_cut(self))
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(self->lines.path),
                             "this log of the Calyx profiler holds no cycles; run the profiler "
                             "with --print-trace-threshold -1");
    if (looks_cut_by_default(self))
        tra_warn(decoding->diagnostics, TRA_DIAGNOSTIC_MAYBE_CUT, tra_in_file(self->lines.path),
                 "the dump has %d cycles, which is where the profiler stops by default; raise its "
                 "--num-print-cycles",
                 DEFAULT_CYCLES);
    tra_sampler_end_all(&self->sampler, self->unclosed_from);
    add_number_metadata(decoding->trace, "cycles", self->last_cycle + 1);
    decoding->trace->files.items[0].cycle_ns = self->sampler.period_ns;
    add_number_metadata(decoding->trace, "clock_period_ns", self->sampler.period_ns);
    decoding->is_done = true;
    return NULL;
}

static tra_error *step_calyx(void *decoder)
{
    calyx_decoder *self = decoder;
    for (size_t i = 0; i < LINES_PER_STEP; i++) {
        tra_text line;
        TRA_TRY(tra_lines_next(&self->lines, &line));
        if (line.data)
            TRA_TRY(memchr(line.data, '\0', line.size) ? read_zeroed_line(self, line)
                                                       : read_line(self, line));
        if (!line.data || self->has_stopped)
            return conclude(self);
    }
    self->decoding->bytes_done = tra_stream_position(self->lines.stream);
    return NULL;
}

static tra_error *open_calyx(tra_decoding *decoding, void **decoder)
{
    calyx_decoder *self = *decoder = malloc(sizeof *self);
    if (!self)
        return tra_error_memory();
    *self = (calyx_decoder){.decoding = decoding,
                            .cycle = NO_CYCLE,
                            .last_cycle = NO_CYCLE,
                            .clock_ticks = TRA_NULL_INT,
                            .unclosed_from = NOT_CUT};
    const tra_options *options = decoding->options;
    tra_sampler_init(&self->sampler, decoding->trace, 0, options->clock_period_ns);
    self->sampler.keeps_stacks = tra_wants(decoding, TRA_WANT_STACKS);
    self->sampler.from_ns = decoding->from_ns;
    self->sampler.to_ns = decoding->to_ns;
    return tra_lines_open(&self->lines, decoding->file->source, (size_t)options->max_string);
}

static void close_calyx(void *decoder)
{
    calyx_decoder *self = decoder;
    tra_lines_close(&self->lines);
    tra_sampler_release(&self->sampler);
    free(self->frames.items);
    free(self);
}

const tra_format tra_calyx_format = {.name = "calyx",
                                     .title = "a Calyx cycle dump",
                                     .traits = TRA_TRAIT_NO_BUILD,
                                     .recognize = tra_calyx_recognize,
                                     .open = open_calyx,
                                     .step = step_calyx,
                                     .close = close_calyx};
