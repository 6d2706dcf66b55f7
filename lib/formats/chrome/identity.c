/* Who ran each track: its process, host, rank and GPU.
 *
 * A file may say so before its events, after them, or wrongly: PyTorch labels pids 0 to 15 as GPUs
 * whether or not one of them is Python's. So the interpreter only gathers what is said, and the
 * trace's tracks are settled from it here.
 */
#include "base/sort.h"
#include "base/text.h"
#include "formats/chrome/interpreter.h"
#include "formats/chrome/reserved.h"
#include "formats/json/parser.h"

enum {
    CLANG_ROUNDING_NS = 1000,
};

/* The member "rank" of a JSON object. The parser takes apart only an event's arguments, so it is
 * given the object as those. */
static int64_t rank_in(tra_chrome_interpreter *self, tra_text object)
{
    tra_json_parser parser = {0};
    tra_raw_event event = {0};
    tra_json_parser_begin(&parser, &event);
    bool is_valid = tra_json_parser_feed(&parser, TRA_TEXT("{\"args\":")) &&
                    tra_json_parser_feed(&parser, object);
    int64_t rank = is_valid ? tra_chrome_int_argument(&event, "rank") : TRA_NULL_INT;
    self->trace->failed |= parser.failed;
    tra_json_parser_release(&parser);
    free(event.arguments.items);
    return rank < 0 ? TRA_NULL_INT : rank;
}

void tra_chrome_describe_file(tra_chrome_interpreter *self, tra_text key, tra_text value)
{
    bool is_clang = tra_text_equals(key, TRA_TEXT("beginningOfTime"));
    int64_t origin;
    tra_trace_push_metadata(self->trace, key, value);
    if ((is_clang || tra_text_equals(key, TRA_TEXT(TRA_CHROME_ORIGIN))) &&
        tra_parse_scaled(value, is_clang ? 3 : 0, &origin))
        self->trace->files.items[0].origin_ns = origin;
    self->is_clang |= is_clang;
    if (tra_text_equals(key, TRA_TEXT("host_name")) && !self->host)
        self->host = tra_trace_intern(self->trace, value);
    if (tra_text_equals(key, TRA_TEXT("distributedInfo")))
        self->rank = rank_in(self, value);
}

int64_t tra_chrome_link_of(tra_chrome_interpreter *self, uint32_t process, int64_t correlation,
                           int64_t stated_rank)
{
    uint32_t rank_key = self->processes.items[process].prefix;
    if (!rank_key && stated_rank >= 0)
        rank_key = tra_pool_add(&self->rank_keys, TRA_KEY(stated_rank));
    self->trace->failed |= self->rank_keys.failed;
    return tra_gpu_link(correlation, rank_key ? rank_key - 1 : 0);
}

static int64_t first_number_in(tra_text text)
{
    while (text.size && !tra_is_digit(text.data[0]))
        text = tra_text_after(text, 1);
    return tra_chrome_number(tra_text_take_digits(&text));
}

static inline bool prefix_before(const void *context, uint32_t a, uint32_t b)
{
    tra_text left = tra_pool_text(context, a + 1), right = tra_pool_text(context, b + 1);
    int order = tra_compare_int(first_number_in(left), first_number_in(right));
    return (order ? order : tra_text_compare(left, right)) < 0;
}

/* Per prefix: its first number, as in "TP01". Where those repeat, as in "TP00-PP00" and
 * "TP00-PP01", its place in their order. Free the result; NULL when out of memory. */
static int64_t *number_prefixes(const tra_pool *prefixes)
{
    size_t count = tra_pool_count(prefixes);
    uint32_t *order = tra_indexes_up_to(count);
    int64_t *ranks = calloc(count + 1, sizeof *ranks);
    if (!order || !ranks || !tra_sort_indexes(order, count, prefix_before, prefixes)) {
        free(order);
        free(ranks);
        return NULL;
    }
    bool do_repeat = false;
    for (size_t i = 0; i < count; i++) {
        ranks[order[i]] = first_number_in(tra_pool_text(prefixes, order[i] + 1));
        do_repeat |= i && ranks[order[i]] == ranks[order[i - 1]];
    }
    for (size_t i = 0; do_repeat && i < count; i++)
        ranks[order[i]] = (int64_t)i;
    free(order);
    return ranks;
}

/* Of two namesakes the first gets all the names that the file gives, and the second a default. */
static uint32_t thread_name(const tra_chrome_interpreter *self, uint32_t index)
{
    const tra_chrome_track *tracks = self->tracks.items, *known = &tracks[index];
    if (known->namesake == TRA_NONE)
        return known->name;
    uint32_t given = tracks[tra_min(index, known->namesake)].place_names[known->place];
    return given ? given : tracks[tra_max(index, known->namesake)].name;
}

static uint32_t overlay_name(tra_chrome_interpreter *self, const tra_chrome_track *overlay)
{
    tra_buffer *name = &self->key;
    name->size = 0;
    if (overlay->thread != TRA_NONE) {
        tra_buffer_add_text(name, tra_trace_name(self->trace, thread_name(self, overlay->thread)));
        while (name->size && name->data[name->size - 1] == ' ')
            name->size--;
    }
    tra_buffer_add_string(name, overlay->thread == TRA_NONE ? "Async (" : " (");
    tra_buffer_add_text(name, tra_trace_name(self->trace, overlay->category));
    tra_buffer_add_byte(name, ')');
    self->trace->failed |= name->failed;
    return tra_trace_intern(self->trace, tra_buffer_text(name));
}

/* What its events' categories say counts, and its process's label only where they say nothing. */
static bool is_on_gpu(const tra_chrome_track *track, const tra_chrome_process *process)
{
    return track->place == TRA_PLACE_UNKNOWN
               ? process->device != TRA_NULL_INT && !process->has_host_spans
               : track->place == TRA_PLACE_GPU;
}

static int64_t device_of(const tra_chrome_interpreter *self, uint32_t index)
{
    const tra_chrome_track *known = &self->tracks.items[index];
    const tra_chrome_process *process = &self->processes.items[known->process];
    if (known->device != TRA_NULL_INT || !is_on_gpu(known, process))
        return known->device;
    bool has_work = self->trace->tracks.items[index].type == TRA_TRACK_QUEUE &&
                    !self->trace->tracks.items[index].is_overlay;
    return process->device == TRA_NULL_INT && has_work && process->has_numeric_pid
               ? process->pid
               : process->device;
}

static int64_t rank_of(const tra_chrome_interpreter *self, const tra_chrome_process *process,
                       const int64_t *prefix_ranks)
{
    if (prefix_ranks && process->prefix)
        return prefix_ranks[process->prefix - 1];
    if (process->stated_rank >= 0)
        return process->stated_rank;
    /* A merger may leave the first file's rank at the top. */
    return tra_pool_count(&self->rank_keys) > 1 ? TRA_NULL_INT : self->rank;
}

/* Whether it changed. */
static bool settle_track(tra_chrome_interpreter *self, uint32_t index, const int64_t *prefix_ranks)
{
    tra_chrome_track *known = &self->tracks.items[index];
    const tra_chrome_process *process = &self->processes.items[known->process];
    tra_track *track = &self->trace->tracks.items[index], before = *track;
    tra_process who = {process->is_named ? process->name : 0, known->host, 0, process->pid,
                       known->rank};
    track->name = known->name;
    track->device = known->device;
    if (!known->is_declared) {
        uint32_t thread = known->thread == TRA_NONE ? index : known->thread;
        bool goes_by_label = process->gpu_name && is_on_gpu(&self->tracks.items[thread], process);
        who.name = goes_by_label ? process->gpu_name : process->name;
        who.host = self->host;
        who.rank = rank_of(self, process, prefix_ranks);
        track->name = track->is_overlay ? overlay_name(self, known) : thread_name(self, index);
        track->device = device_of(self, thread);
        track->order = self->is_clang ? TRA_CHILDREN_FIRST : TRA_PARENTS_FIRST;
        track->slack_ns = self->is_clang ? CLANG_ROUNDING_NS : 0;
    }
    uint32_t found = tra_trace_find_process(self->trace, who);
    track->process = found == TRA_NONE ? track->process : found;
    bool was_settled = known->is_settled;
    known->is_settled = true;
    return was_settled && (track->name != before.name || track->process != before.process ||
                           track->device != before.device);
}

static void settle_if_new(tra_chrome_interpreter *self, uint32_t track, const int64_t *prefix_ranks)
{
    if (track != TRA_NONE && !self->tracks.items[track].is_settled)
        settle_track(self, track, prefix_ranks);
}

/* A counter is of the GPU that its process is. */
static void settle_series(const tra_chrome_interpreter *self, tra_series *series)
{
    if (series->track != TRA_NONE && !self->tracks.items[series->track].is_declared)
        series->device = self->trace->tracks.items[series->track].device;
}

int64_t tra_chrome_settle_tracks(tra_chrome_interpreter *self, bool only_new)
{
    tra_trace *trace = self->trace;
    bool has_prefixes = tra_pool_count(&self->rank_keys) > 0;
    int64_t *ranks = has_prefixes ? number_prefixes(&self->rank_keys) : NULL, changed = 0;
    if (trace->failed || (has_prefixes && !ranks)) {
        trace->failed = true;
    } else if (only_new) {
        for (size_t i = 0; i < trace->spans.count; i++)
            settle_if_new(self, trace->spans.items[i].track, ranks);
        for (size_t i = 0; i < trace->samples.count; i++) {
            tra_series *series = &trace->series.items[trace->samples.items[i].series];
            settle_if_new(self, series->track, ranks);
            settle_series(self, series);
        }
    } else {
        for (uint32_t i = 0; i < trace->tracks.count; i++)
            changed += settle_track(self, i, ranks);
        for (size_t i = 0; i < trace->series.count; i++)
            settle_series(self, &trace->series.items[i]);
    }
    free(ranks);
    return changed;
}

void tra_chrome_warn_of_mixed_ranks(tra_chrome_interpreter *self)
{
    for (size_t i = 0; i < self->processes.count; i++) {
        const tra_chrome_process *process = &self->processes.items[i];
        if (!process->prefix && !process->has_unranked_span &&
            process->stated_rank != TRA_NULL_INT && process->stated_rank < 0)
            tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_MIXED_RANKS,
                     tra_in_file(self->decoding->file->name),
                     "pid %.40s has events of several ranks, which count as one process or GPU; "
                     "give each rank's own file",
                     tra_pool_text(&self->process_keys, (uint32_t)i + 1).data);
    }
}
