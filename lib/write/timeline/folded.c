/* Folded stacks for flame graph tools: frames joined by semicolons, a space, and a weight. */
#include "analyze/group/names.h"
#include "analyze/summary/loaded.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/text.h"
#include "write/timeline/writers.h"

enum {
    /* Each line repeats every frame above it, so without these the output could be quadratic. */
    MOST_FRAMES = 1024,
    LONGEST_FRAME = 4096,
    SCALED_TICK = 1000, /* as in the Calyx profiler */
};

/* Stacks are grouped by their frames as written, so that those that read the same are one line. */
typedef struct folded {
    tra_job *job;
    const tra_trace *trace;
    tra_output *output;
    tra_span_choice choice;
    bool shows_details, shortens_names;
    tra_buffer short_name;
    tra_map frame_of; /* by name and detail */
    tra_loaded_summary stacks;
    int64_t too_long;
} folded;

/* Keeps the text from ending its frame or its line. */
static void add_frame_text(folded *self, tra_buffer *out, tra_text text)
{
    size_t first = out->size;
    bool is_cut = text.size > LONGEST_FRAME;
    self->too_long += is_cut;
    tra_escape_utf8(out, text.size ? tra_text_head(text, LONGEST_FRAME) : TRA_TEXT("(unnamed)"));
    tra_buffer_add_string(out, is_cut ? "..." : "");
    tra_escape_frame(out, first);
}

static uint32_t frame_of_span(const tra_key_query *query)
{
    folded *self = query->key->context;
    uint32_t name = query->span->name, detail = self->shows_details ? query->span->detail : 0;
    uint32_t frame = tra_map_get(&self->frame_of, tra_map_pair(name, detail));
    if (frame != TRA_NONE)
        return frame;
    tra_text text = tra_trace_name(self->trace, name);
    add_frame_text(self, query->scratch,
                   self->shortens_names ? tra_short_name(&self->short_name, text) : text);
    query->scratch->failed |= self->short_name.failed;
    if (tra_trace_text(self->trace, detail).size) {
        tra_buffer_add_byte(query->scratch, ' ');
        add_frame_text(self, query->scratch, tra_trace_text(self->trace, detail));
    }
    frame = tra_groups_text(query->groups, tra_buffer_text(query->scratch));
    query->groups->failed |= !tra_map_put(&self->frame_of, tra_map_pair(name, detail), frame);
    return frame;
}

/* The frame that a key of the track puts above the root. */
static uint32_t frame_of_track(const tra_key_query *query)
{
    tra_key key = tra_key_named(query->key->name);
    tra_key_query plain = *query;
    plain.key = &key;
    uint32_t value = key.value(&plain);
    query->scratch->size = 0;
    if (key.style == TRA_AS_TEXT) {
        add_frame_text(query->key->context, query->scratch,
                       tra_pool_text(&query->groups->values, value));
    } else {
        tra_buffer_format(query->scratch, value ? "%s " : "(no %s)", key.name);
        if (value)
            tra_print_int(query->scratch, tra_groups_int_of(query->groups, value));
    }
    return tra_groups_text(query->groups, tra_buffer_text(query->scratch));
}

static tra_error *plan_stacks(folded *self)
{
    tra_keys chosen, *keys = &self->stacks.plan.keys;
    TRA_TRY(tra_keys_resolve(&chosen, &self->job->options.by, tra_is_key_of_stacks, NULL));
    for (const tra_key *key = chosen.items; key < chosen.items + chosen.count; key++) {
        self->shows_details |= key->basis == TRA_OF_DETAIL;
        if (key->basis == TRA_OF_TRACK)
            keys->items[keys->count++] =
                (tra_key){key->name, TRA_AS_TEXT, 0, TRA_OF_TRACK, frame_of_track, self};
    }
    keys->items[keys->count++] =
        (tra_key){"frame",       TRA_AS_TEXT, 0, self->shows_details ? TRA_OF_SPAN : TRA_OF_NAME,
                  frame_of_span, self};
    self->shortens_names = tra_keys_have(&chosen, "short_name");
    self->stacks.plan.depth_limit = MOST_FRAMES;
    return NULL;
}

static void end_line(tra_buffer *out, tra_uint128 weight)
{
    tra_buffer_add_byte(out, ' ');
    tra_print_wide_int(out, (tra_int128)weight);
    tra_buffer_add_byte(out, '\n');
}

/* Puts a frame and a semicolon before `end`, if that is given, and returns their size. */
static inline size_t put_frame(const tra_groups *groups, uint32_t value, char *end)
{
    const tra_pool_entry *frame = &groups->values.entries.items[value - 1];
    if (end) {
        memcpy(end - 1 - frame->size, frame->data, frame->size);
        end[-1] = ';';
    }
    return (size_t)frame->size + 1;
}

/* The same for a whole stack, which is known from its leaf upwards. */
static inline size_t put_stack(const tra_groups *groups, uint32_t leaf, char *end)
{
    size_t own = groups->key_count - 1, size = 0;
    for (uint32_t at = leaf; at != TRA_NONE; at = tra_groups_tuple(groups, at)[own + 1])
        size += put_frame(groups, tra_groups_tuple(groups, at)[own], end ? end - size : NULL);
    for (size_t key = own; key-- > 0;)
        size += put_frame(groups, tra_groups_tuple(groups, leaf)[key], end ? end - size : NULL);
    return size;
}

static tra_error *add_line(folded *self, uint32_t leaf)
{
    const tra_groups *groups = &self->stacks.grouping.groups;
    tra_buffer *out = &self->output->buffer;
    size_t size = put_stack(groups, leaf, NULL);
    if (!tra_buffer_reserve(out, size))
        return tra_error_memory();
    out->size += put_stack(groups, leaf, out->data + out->size + size) - 1;
    end_line(out, self->stacks.grouping.self_times.items[leaf]);
    return tra_timeline_advance(self->job, self->output);
}

static tra_error *add_sampled_stacks(folded *self)
{
    const tra_trace *trace = self->trace;
    if (self->job->options.scaled && trace->stacks.count == 0)
        tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                 tra_in_file(tra_job_name(self->job)),
                 "there are no sampled stacks to scale, so the weights are nanoseconds");
    for (size_t i = 0; i < trace->stacks.count; i++) {
        const tra_sampled_stack *stack = &trace->stacks.items[i];
        if ((i == 0 || stack[-1].file != stack->file) &&
            tra_options_have_filters(&self->job->options))
            tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                     tra_in_file(tra_trace_path(trace, stack->file).data),
                     "filters on spans do not apply to its sampled stacks");
        tra_escape_utf8(&self->output->buffer, tra_trace_name(trace, stack->frames));
        if (self->job->options.scaled) {
            tra_buffer_add_byte(&self->output->buffer, ' ');
            tra_print_fixed(&self->output->buffer, SCALED_TICK * stack->share, 3);
            tra_buffer_add_byte(&self->output->buffer, '\n');
        } else {
            end_line(&self->output->buffer, (tra_uint128)stack->weight);
        }
        TRA_TRY(tra_timeline_advance(self->job, self->output));
    }
    return NULL;
}

static tra_error *add_trace(folded *self)
{
    const tra_grouping *stacks = &self->stacks.grouping;
    TRA_TRY(plan_stacks(self));
    TRA_TRY(tra_loaded_stacks(&self->stacks, self->job, self->trace, self->choice));
    TRA_TRY(add_sampled_stacks(self));
    for (uint32_t i = 0; i < stacks->groups.count; i++)
        if (stacks->self_times.items[i])
            TRA_TRY(add_line(self, i));
    tra_place place = tra_in_file(tra_job_name(self->job));
    tra_warn_times(&self->job->diagnostics, stacks->too_deep, TRA_DIAGNOSTIC_OUTPUT_REDUCED, place,
                   "a span lies over %d deep, so its time goes to its ancestor at that depth",
                   MOST_FRAMES);
    tra_warn_times(&self->job->diagnostics, self->too_long, TRA_DIAGNOSTIC_OUTPUT_REDUCED, place,
                   "a frame's text is cut at %d bytes", LONGEST_FRAME);
    return NULL;
}

tra_error *tra_folded_write(tra_job *job, const tra_trace *trace, const uint8_t *marks,
                            uint32_t hanging_kinds, tra_output *output)
{
    folded self = {.job = job, .trace = trace, .output = output, .choice = {.marks = marks}};
    self.stacks.plan.hanging_kinds = hanging_kinds;
    tra_error *error = add_trace(&self);
    tra_buffer_free(&self.short_name);
    tra_map_free(&self.frame_of);
    tra_grouping_release(&self.stacks.grouping);
    return error;
}
