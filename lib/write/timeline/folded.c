/* Folded stacks for flame graph tools: frames joined by semicolons, a space, and a weight. */
#include "base/escape.h"
#include "base/map.h"
#include "write/timeline/sources.h"
#include "write/timeline/writers.h"

enum {
    /* Each line repeats every frame above it, so without these the output could be quadratic. */
    MOST_FRAMES = 1024,
    LONGEST_FRAME = 4096,
};

typedef struct node {
    tra_uint128 self_ns;
    uint32_t parent, frame;
} node;

typedef struct ancestor {
    uint32_t node;
    int64_t covered_until, end;
} ancestor;

typedef struct folded {
    tra_job *job;
    const tra_trace *trace;
    tra_output *output;
    tra_indexes sources; /* see sources.h */
    TRA_VECTOR(bool) is_sampled;
    bool shows_details;
    tra_pool frames;
    tra_map frame_of; /* by name and detail */
    TRA_VECTOR(node) nodes;
    tra_map node_of; /* by parent and frame */
    TRA_VECTOR(ancestor) ancestors;
    tra_indexes path;
    tra_buffer scratch;
    int64_t too_deep, too_long;
    bool failed;
} folded;

/* Keeps the text from ending its frame or its line. */
static void add_frame_text(folded *self, tra_text text)
{
    tra_buffer *out = &self->scratch;
    size_t first = out->size, size = text.size;
    if (size > LONGEST_FRAME) {
        /* Backs up to the start of a character. */
        for (size = LONGEST_FRAME; size && (text.data[size] & 0xC0) == 0x80;)
            size--;
        self->too_long++;
    }
    tra_escape_utf8(out, (tra_text){text.data, size});
    tra_buffer_add_string(out, size < text.size ? "..." : "");
    for (size_t i = first; i < out->size; i++) {
        if (out->data[i] == ';')
            out->data[i] = ':';
        else if ((unsigned char)out->data[i] < ' ')
            out->data[i] = ' ';
    }
}

static uint32_t find_frame(folded *self, uint32_t name, uint32_t detail)
{
    uint32_t frame = tra_map_get(&self->frame_of, tra_map_pair(name, detail));
    if (frame != TRA_NONE)
        return frame;
    tra_text title = tra_trace_name(self->trace, name);
    self->scratch.size = 0;
    add_frame_text(self, title.size ? title : TRA_TEXT("(unnamed)"));
    if (tra_trace_text(self->trace, detail).size) {
        tra_buffer_add_byte(&self->scratch, ' ');
        add_frame_text(self, tra_trace_text(self->trace, detail));
    }
    frame = tra_pool_add(&self->frames, tra_buffer_text(&self->scratch));
    self->failed |= !frame || self->scratch.failed ||
                    !tra_map_put(&self->frame_of, tra_map_pair(name, detail), frame);
    return frame;
}

static uint32_t find_node(folded *self, uint32_t parent, uint32_t name, uint32_t detail)
{
    uint32_t frame = find_frame(self, name, detail);
    uint32_t index = tra_map_get(&self->node_of, tra_map_pair(parent, frame));
    if (index != TRA_NONE)
        return index;
    index = (uint32_t)self->nodes.count;
    self->failed |= !TRA_PUSH(&self->nodes, (node){.parent = parent, .frame = frame}) ||
                    !tra_map_put(&self->node_of, tra_map_pair(parent, frame), index);
    return index;
}

/* The frames that the "by" option puts above a track's spans, or TRA_NONE. */
static uint32_t find_root(folded *self, const tra_track *track)
{
    const tra_keys *by = &self->job->options.by;
    uint32_t root = TRA_NONE;
    for (size_t i = 0; i < by->count; i++) {
        if (by->items[i] == TRA_BY_FILE)
            root = find_node(self, root, self->trace->files.items[track->file].path, 0);
        else if (by->items[i] == TRA_BY_PROCESS)
            root = find_node(self, root, tra_track_process(self->trace, track)->name, 0);
        else if (by->items[i] == TRA_BY_TRACK)
            root = find_node(self, root, track->name, 0);
    }
    return root;
}

static tra_uint128 length_in(const tra_window *window, int64_t start, int64_t end)
{
    if (start >= end)
        return 0;
    return (tra_uint128)(window ? tra_window_share(window, start, end) : end - start);
}

/* Gives the span all of its time, and takes from its parent what no earlier child has. */
static void fold_span(folded *self, const tra_span *span, uint32_t root, const tra_window *window)
{
    ancestor *parent = span->depth ? &self->ancestors.items[span->depth - 1] : NULL;
    uint32_t index = find_node(self, parent ? parent->node : root, span->name,
                               self->shows_details ? span->detail : 0);
    if (self->failed)
        return;
    self->nodes.items[index].self_ns += length_in(window, span->start, span->end);
    if (parent) {
        self->nodes.items[parent->node].self_ns -= length_in(
            window, tra_max(span->start, parent->covered_until), tra_min(span->end, parent->end));
        parent->covered_until = tra_max(parent->covered_until, span->end);
    }
    self->ancestors.items[span->depth] = (ancestor){index, span->start, span->end};
}

static tra_error *fold_track(folded *self, const tra_track *track)
{
    const tra_window *window = tra_job_window(self->job, self->sources.items[track->file]);
    uint32_t root = find_root(self, track);
    for (size_t i = 0; !self->failed && i < track->count; i++) {
        const tra_span *span = &self->trace->spans.items[track->first + i];
        if (span->depth < MOST_FRAMES)
            fold_span(self, span, root, window);
        else
            self->too_deep++;
        if (i % TRA_BATCH_EVENTS == 0)
            TRA_TRY(tra_job_poll(self->job));
    }
    return self->failed ? tra_error_memory() : NULL;
}

static void end_line(tra_buffer *out, tra_uint128 weight)
{
    char text[48], *first = text + sizeof text;
    *--first = '\n';
    do {
        *--first = (char)('0' + (int)(weight % 10));
        weight /= 10;
    } while (weight);
    *--first = ' ';
    tra_buffer_add(out, first, (size_t)(text + sizeof text - first));
}

static tra_error *add_line(folded *self, uint32_t leaf)
{
    tra_buffer *out = &self->output->buffer;
    for (uint32_t at = leaf; at != TRA_NONE; at = self->nodes.items[at].parent)
        if (!TRA_PUSH(&self->path, self->nodes.items[at].frame))
            return tra_error_memory();
    while (self->path.count) {
        tra_buffer_add_text(out,
                            tra_pool_text(&self->frames, self->path.items[--self->path.count]));
        if (self->path.count)
            tra_buffer_add_byte(out, ';');
    }
    end_line(out, self->nodes.items[leaf].self_ns);
    return tra_timeline_advance(self->job, self->output);
}

static tra_error *add_sampled_stacks(folded *self)
{
    const tra_trace *trace = self->trace;
    for (size_t i = 0; i < trace->stacks.count; i++) {
        const tra_sampled_stack *stack = &trace->stacks.items[i];
        if (!self->is_sampled.items[stack->file] && tra_options_have_filters(&self->job->options))
            tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                     tra_in_file(tra_trace_path(trace, stack->file).data),
                     "filters on spans do not apply to its sampled stacks");
        self->is_sampled.items[stack->file] = true;
        tra_escape_utf8(&self->output->buffer, tra_trace_name(trace, stack->frames));
        end_line(&self->output->buffer, (tra_uint128)stack->weight);
        TRA_TRY(tra_timeline_advance(self->job, self->output));
    }
    return NULL;
}

static tra_error *read_keys(folded *self)
{
    const tra_keys *by = &self->job->options.by;
    for (size_t i = 0; i < by->count; i++) {
        tra_key key = by->items[i];
        self->shows_details |= key == TRA_BY_DETAIL;
        if (key == TRA_BY_CATEGORY || key == TRA_BY_KIND || key > TRA_BY_STACK)
            return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                 "folded stacks cannot be told apart by %s; "
                                 "choose from name, detail, track, process and file",
                                 tra_key_name(key));
    }
    return NULL;
}

static tra_error *add_trace(folded *self)
{
    const tra_trace *trace = self->trace;
    TRA_TRY(read_keys(self));
    if (!tra_find_sources(self->job, trace, &self->sources) ||
        !TRA_EXTEND(&self->is_sampled, trace->files.count) ||
        !TRA_EXTEND(&self->ancestors, MOST_FRAMES))
        return tra_error_memory();
    TRA_TRY(add_sampled_stacks(self));
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const tra_track *track = &trace->tracks.items[i];
        if (!track->is_overlay && !self->is_sampled.items[track->file])
            TRA_TRY(fold_track(self, track));
    }
    for (uint32_t i = 0; i < self->nodes.count; i++)
        if (self->nodes.items[i].self_ns)
            TRA_TRY(add_line(self, i));
    tra_place place = tra_in_file(tra_job_name(self->job));
    tra_warn_times(&self->job->diagnostics, self->too_deep, TRA_DIAGNOSTIC_OUTPUT_REDUCED, place,
                   "a span lies over %d deep, so its time goes to its ancestor at that depth",
                   MOST_FRAMES);
    tra_warn_times(&self->job->diagnostics, self->too_long, TRA_DIAGNOSTIC_OUTPUT_REDUCED, place,
                   "a frame's text is cut at %d bytes", LONGEST_FRAME);
    return NULL;
}

tra_error *tra_folded_write(tra_job *job, const tra_trace *trace, tra_output *output)
{
    folded self = {.job = job, .trace = trace, .output = output};
    tra_error *error = add_trace(&self);
    free(self.sources.items);
    free(self.is_sampled.items);
    tra_pool_free(&self.frames);
    tra_map_free(&self.frame_of);
    free(self.nodes.items);
    tra_map_free(&self.node_of);
    free(self.ancestors.items);
    free(self.path.items);
    tra_buffer_free(&self.scratch);
    return error;
}
