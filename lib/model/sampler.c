#include "model/sampler.h"

#include "base/escape.h"
#include "base/text.h"
#include "model/builder.h"

#include <inttypes.h>

enum {
    /* Every track repeats its owner's path, so paths of any length would take quadratic space. */
    LONGEST_OWNER_PATH = 1024
};

void tra_sampler_init(tra_sampler *sampler, tra_trace *trace, uint32_t file, int64_t period_ns)
{
    *sampler = (tra_sampler){.trace = trace,
                             .file = file,
                             .period_ns = period_ns,
                             .process = TRA_NONE,
                             .to_ns = INT64_MAX,
                             .tick = -1};
}

bool tra_sampler_can_time(const tra_sampler *sampler, int64_t tick)
{
    return tick >= 0 && tick < INT64_MAX / sampler->period_ns;
}

static void end_element(tra_sampler *sampler, tra_sampled_element *element, uint32_t flags)
{
    tra_trace *trace = sampler->trace;
    tra_span span = {.start = element->first_tick * sampler->period_ns,
                     .end = (element->last_tick + 1) * sampler->period_ns,
                     .name = element->name,
                     .category = element->category,
                     .detail = tra_pool_import(&trace->texts, &sampler->details, element->detail),
                     .track = element->track,
                     .depth = element->depth,
                     .kind = TRA_KIND_REGION,
                     .flags = flags};
    tra_trace_push_span(trace, span, 0);
    element->is_active = false;
}

/* Ends the elements that were last seen before `tick`. */
static void end_before(tra_sampler *sampler, int64_t tick, uint32_t flags)
{
    size_t kept = 0;
    for (size_t i = 0; i < sampler->active.count; i++) {
        uint32_t index = sampler->active.items[i];
        if (sampler->elements.items[index].last_tick < tick)
            end_element(sampler, &sampler->elements.items[index], flags);
        else
            sampler->active.items[kept++] = index;
    }
    sampler->active.count = kept;
}

static void end_frames(tra_sampler *sampler, tra_sampled_lane *lane, size_t kept,
                       int64_t unclosed_from)
{
    for (; lane->frames.count > kept; lane->frames.count--) {
        tra_sampled_element *frame = &TRA_LAST(&lane->frames);
        end_element(sampler, frame, frame->last_tick >= unclosed_from ? TRA_FLAG_UNCLOSED : 0);
    }
}

/* Shares the latest tick among its stacks, and ends the lanes from `kept` on. */
static void end_tick(tra_sampler *sampler, size_t kept, int64_t unclosed_from)
{
    const tra_indexes *counted = &sampler->tick_stacks;
    for (size_t i = 0; i < counted->count; i++)
        sampler->trace->stacks.items[counted->items[i]].share += 1 / (double)counted->count;
    for (; sampler->lanes_open > kept; sampler->lanes_open--)
        end_frames(sampler, &sampler->lanes.items[sampler->lanes_open - 1], 0, unclosed_from);
    sampler->tick_stacks.count = sampler->lanes_taken = 0;
}

void tra_sampler_end_all(tra_sampler *sampler, int64_t unclosed_from)
{
    end_tick(sampler, 0, unclosed_from);
    end_before(sampler, unclosed_from, 0);
    end_before(sampler, INT64_MAX, TRA_FLAG_UNCLOSED);
    sampler->is_finished = true;
}

static void add_owner_path(tra_buffer *out, tra_text path)
{
    if (path.size > LONGEST_OWNER_PATH)
        tra_buffer_add_string(out, "...");
    tra_buffer_add_text(out, tra_text_tail(path, LONGEST_OWNER_PATH));
}

static uint32_t add_track(tra_sampler *sampler, uint32_t owner_track, tra_text name,
                          bool is_beneath)
{
    tra_trace *trace = sampler->trace;
    tra_buffer *path = &sampler->scratch;
    path->size = 0;
    if (owner_track != TRA_NONE) {
        add_owner_path(path, tra_trace_name(trace, trace->tracks.items[owner_track].name));
        tra_buffer_add_string(path, is_beneath ? ": " : ".");
    }
    tra_buffer_add_text(path, name);
    tra_track track = tra_track_blank();
    track.name = tra_trace_intern(trace, tra_buffer_text(path));
    track.file = sampler->file;
    track.parent = is_beneath ? owner_track : TRA_NONE;
    track.process = sampler->process;
    track.type = TRA_TRACK_QUEUE;
    track.is_parallel = true;
    return tra_trace_push_track(trace, track);
}

/* The element's index, or TRA_NONE when out of memory. */
static uint32_t find_element(tra_sampler *sampler, uint32_t owner_track, const tra_frame *frame,
                             enum tra_frame_role role)
{
    tra_sampled_element element = {.name = tra_trace_intern(sampler->trace, frame->name),
                                   .category = tra_trace_intern(sampler->trace, frame->category),
                                   .track = owner_track};
    if (!element.name || !TRA_RESERVE(&sampler->elements, sampler->elements.count + 1))
        return TRA_NONE;
    uint32_t key[] = {owner_track, role, element.category, element.name};
    uint32_t id = tra_pool_add(&sampler->element_keys, TRA_KEY(key));
    if (id > sampler->elements.count) {
        element.detail = tra_pool_add(&sampler->details, frame->detail);
        if (role != TRA_FRAME_MEMBER)
            element.track = add_track(sampler, owner_track, frame->name, role != TRA_FRAME_OWNER);
        sampler->elements.items[sampler->elements.count++] = element;
    }
    return id ? id - 1 : TRA_NONE;
}

static bool activate_frames(tra_sampler *sampler, const tra_frames *frames)
{
    uint32_t owner_track = TRA_NONE;
    for (size_t depth = 0; depth < frames->count; depth++) {
        enum tra_frame_role role = depth ? frames->items[depth].role : TRA_FRAME_OWNER;
        uint32_t index = find_element(sampler, owner_track, &frames->items[depth], role);
        if (index == TRA_NONE)
            return false;
        tra_sampled_element *element = &sampler->elements.items[index];
        if (!element->is_active) {
            if (!TRA_PUSH(&sampler->active, index))
                return false;
            element->is_active = true;
            element->first_tick = sampler->tick;
            element->depth = depth < TRA_DEEPEST ? (uint32_t)depth : TRA_DEEPEST;
        }
        element->last_tick = sampler->tick;
        if (role == TRA_FRAME_OWNER)
            owner_track = element->track;
    }
    return true;
}

/* NULL when out of memory. */
static tra_sampled_lane *take_lane(tra_sampler *sampler)
{
    size_t index = sampler->lanes_taken;
    if (index == sampler->lanes.count) {
        sampler->scratch.size = 0;
        tra_buffer_format(&sampler->scratch, "stack %zu", index + 1);
        tra_track track = tra_track_blank();
        track.name = tra_trace_intern(sampler->trace, tra_buffer_text(&sampler->scratch));
        track.file = sampler->file;
        track.process = sampler->process;
        track.order = TRA_POSTORDER;
        if (!TRA_PUSH(&sampler->lanes,
                      (tra_sampled_lane){.track = tra_trace_push_track(sampler->trace, track)}))
            return NULL;
    }
    if (++sampler->lanes_taken > sampler->lanes_open)
        sampler->lanes_open = sampler->lanes_taken;
    return &sampler->lanes.items[index];
}

/* The frames that the lane's last stack also had go on; the rest begin. */
static bool continue_lane(tra_sampler *sampler, const tra_frames *frames)
{
    tra_sampled_lane *lane = take_lane(sampler);
    size_t count = frames->count < TRA_DEEPEST ? frames->count : TRA_DEEPEST;
    for (uint32_t depth = 0; lane && depth < count; depth++) {
        const tra_frame *given = &frames->items[depth];
        tra_sampled_element frame = {.first_tick = sampler->tick,
                                     .name = tra_trace_intern(sampler->trace, given->name),
                                     .category = tra_trace_intern(sampler->trace, given->category),
                                     .detail = tra_pool_add(&sampler->details, given->detail),
                                     .track = lane->track,
                                     .depth = depth};
        const tra_sampled_element *open = lane->frames.items;
        if (depth >= lane->frames.count || open[depth].name != frame.name ||
            open[depth].category != frame.category || open[depth].detail != frame.detail) {
            end_frames(sampler, lane, depth, INT64_MAX);
            if (!TRA_PUSH(&lane->frames, frame))
                return false;
        }
        lane->frames.items[depth].last_tick = sampler->tick;
    }
    if (lane)
        end_frames(sampler, lane, count, INT64_MAX);
    return lane != NULL;
}

static bool count_stack(tra_sampler *sampler, const tra_frames *frames)
{
    tra_trace *trace = sampler->trace;
    tra_buffer *joined = &sampler->scratch;
    joined->size = 0;
    for (size_t i = 0; i < frames->count; i++) {
        if (i)
            tra_buffer_add_byte(joined, ';');
        size_t first = joined->size;
        tra_buffer_add_text(joined, frames->items[i].label);
        tra_escape_frame(joined, first);
    }
    uint32_t name = tra_trace_intern(trace, tra_buffer_text(joined));
    if (!name || !TRA_EXTEND(&sampler->stack_of_name, (size_t)name + 1))
        return false;
    uint32_t *stack = &sampler->stack_of_name.items[name];
    if (!*stack) {
        if (!TRA_PUSH(&trace->stacks, (tra_sampled_stack){sampler->file, name, 0}))
            return false;
        *stack = (uint32_t)trace->stacks.count;
    }
    trace->stacks.items[*stack - 1].weight++;
    return TRA_PUSH(&sampler->tick_stacks, *stack - 1);
}

void tra_sampler_sample(tra_sampler *sampler, int64_t tick, const tra_frames *frames)
{
    if (tick != sampler->tick) {
        end_before(sampler, tick - 1, 0);
        end_tick(sampler, tick - 1 == sampler->tick ? sampler->lanes_taken : 0, INT64_MAX);
    }
    sampler->tick = tick;
    sampler->is_finished = false;
    int64_t time = tick * sampler->period_ns;
    bool is_counted = time >= sampler->from_ns && time < sampler->to_ns;
    if (!(sampler->keeps_stacks ? continue_lane : activate_frames)(sampler, frames) ||
        (is_counted && !count_stack(sampler, frames)) || sampler->scratch.failed ||
        sampler->details.failed)
        sampler->trace->failed = true;
}

void tra_sampler_release(tra_sampler *sampler)
{
    tra_pool_free(&sampler->element_keys);
    tra_pool_free(&sampler->details);
    tra_buffer_free(&sampler->scratch);
    free(sampler->elements.items);
    free(sampler->active.items);
    free(sampler->stack_of_name.items);
    for (size_t i = 0; i < sampler->lanes.count; i++)
        free(sampler->lanes.items[i].frames.items);
    free(sampler->lanes.items);
    free(sampler->tick_stacks.items);
    free(sampler->given.items);
}

/* The public calls */

tra_error *tra_sampler_new(tra_trace *trace, int64_t period_ns, tra_sampler **sampler)
{
    TRA_REQUIRE_OUTPUT(sampler);
    TRA_REQUIRE(trace);
    if (period_ns <= 0)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: the period must be positive",
                             __func__);
    uint32_t file = tra_trace_own_file(trace);
    uint32_t process = tra_trace_own_process(trace, 0, 0, TRA_NULL_INT);
    TRA_TRY(tra_trace_status(trace));
    *sampler = malloc(sizeof **sampler);
    if (!*sampler)
        return tra_error_memory();
    tra_sampler_init(*sampler, trace, file, period_ns);
    (*sampler)->process = process;
    return NULL;
}

#define REFUSE_STACK(...)                                                                          \
    tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "tra_sampler_add_stack: " __VA_ARGS__)

static tra_error *gather_frames(tra_frames *frames, const char *const *names,
                                const char *const *categories, const int32_t *roles, int32_t depth)
{
    frames->count = 0;
    for (int32_t i = 0; i < depth; i++) {
        int32_t role = roles ? roles[i] : TRA_FRAME_MEMBER;
        if (!names[i])
            return REFUSE_STACK("the name of frame %" PRId32 " is NULL", i);
        if (role < TRA_FRAME_MEMBER || role > TRA_FRAME_SEPARATE)
            return REFUSE_STACK("frame %" PRId32 " has no such role", i);
        tra_text name = tra_text_of(names[i]);
        tra_frame frame = {.name = name,
                           .category = tra_text_of(categories ? categories[i] : NULL),
                           .label = name,
                           .role = (enum tra_frame_role)role};
        if (!TRA_PUSH(frames, frame))
            return tra_error_memory();
    }
    return NULL;
}

static tra_error *publish_spans(tra_sampler *sampler)
{
    sampler->trace->files.items[sampler->file].end_span = sampler->trace->spans.count;
    return tra_trace_status(sampler->trace);
}

tra_error *tra_sampler_add_stack(tra_sampler *sampler, int64_t tick, const char *const *names,
                                 const char *const *categories, const int32_t *roles, int32_t depth)
{
    TRA_REQUIRE(sampler);
    if (depth < 1)
        return REFUSE_STACK("a stack needs at least one frame");
    TRA_REQUIRE(names);
    if (!tra_sampler_can_time(sampler, tick))
        return REFUSE_STACK("tick %" PRId64 " is out of range", tick);
    if (tick < sampler->tick + sampler->is_finished)
        return REFUSE_STACK("tick %" PRId64 " is already over", tick);
    TRA_TRY(tra_trace_status(sampler->trace));
    TRA_TRY(gather_frames(&sampler->given, names, categories, roles, depth));
    tra_sampler_sample(sampler, tick, &sampler->given);
    return publish_spans(sampler);
}

tra_error *tra_sampler_finish(tra_sampler *sampler)
{
    TRA_REQUIRE(sampler);
    tra_sampler_end_all(sampler, INT64_MAX);
    return publish_spans(sampler);
}

void tra_sampler_free(tra_sampler *sampler)
{
    if (sampler)
        tra_sampler_release(sampler);
    free(sampler);
}
