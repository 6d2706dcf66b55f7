#include "formats/otf2/spans.h"

#include "formats/otf2/regions.h"
#include "model/arguments.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LOW_IDS = 1 << 14
};

typedef struct tra_otf2_used_region {
    const tra_otf2_region *definition;
    int64_t id;              /* TRA_NULL_INT if it is made up */
    uint32_t name, paradigm; /* in the trace's names */
    /* What follows from the category that its latest span had, which the next most likely has. */
    uint32_t category;
    enum tra_kind kind;
    uint32_t packed;    /* the arguments of a span with no other attributes, in `packed` */
    uint32_t arguments; /* the same in the trace's texts */
    uint64_t batch;     /* in which `arguments` was stored; texts may be cleared after each */
} used_region;

/* The spans of one batch that have some flag. */
typedef struct tally {
    int64_t count;
    size_t first;
} tally;

static const tra_otf2_region undefined_region = {.name = OTF2_UNDEFINED_STRING,
                                                 .canonical_name = OTF2_UNDEFINED_STRING,
                                                 .file = OTF2_UNDEFINED_STRING};

void tra_otf2_spans_begin(tra_otf2_spans *self, const tra_otf2_archive *archive,
                          const tra_otf2_location *location, tra_decoding *decoding, uint32_t track)
{
    bool wants_arguments = tra_wants(decoding, TRA_WANT_ARGUMENTS);
    *self = (tra_otf2_spans){
        .archive = archive,
        .decoding = decoding,
        .track = track,
        .is_on_accelerator = location->is_accelerator,
        .reads_attributes = wants_arguments || archive->category != OTF2_UNDEFINED_ATTRIBUTE,
        .pairing.is_queue = decoding->trace->tracks.items[track].type == TRA_TRACK_QUEUE,
        .attributes = {archive, decoding->trace, wants_arguments, decoding->options->otf2_ids}};
}

static uint32_t name_region(tra_otf2_spans *self, OTF2_RegionRef id, const tra_otf2_region *region)
{
    tra_text name = tra_otf2_region_name(self->archive, region);
    char made_up[24];
    if (!name.data) {
        (void)snprintf(made_up, sizeof made_up, "region %" PRIu32, id);
        name = tra_text_of(made_up);
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_DAMAGED,
                 tra_in_file(self->archive->name),
                 "a region in use has no definition or no name, and is called '%s'", made_up);
    }
    return tra_trace_intern(self->decoding->trace, name);
}

static void set_category(tra_otf2_spans *self, used_region *region, uint32_t category)
{
    tra_trace *trace = self->decoding->trace;
    tra_text text = tra_trace_name(trace, category);
    region->category = category;
    region->kind = tra_otf2_kind(region->definition, self->is_on_accelerator, text);
    region->batch = 0;
    if (!self->attributes.wants_arguments)
        return;
    if (!self->attributes.gives_ids) {
        tra_arguments_add_text(&self->arguments, "category", text);
        tra_otf2_add_region_arguments(&self->arguments, self->archive, region->definition);
    } else if (region->id != TRA_NULL_INT) {
        tra_arguments_add_int(&self->arguments, "location.id",
                              trace->tracks.items[self->track].tid);
        tra_arguments_add_int(&self->arguments, "region.id", region->id);
    }
    region->packed =
        self->arguments.size ? tra_pool_add(&self->packed, tra_buffer_text(&self->arguments)) : 0;
    self->arguments.size = 0;
    trace->failed |= self->arguments.failed || self->packed.failed;
}

static bool push_region(tra_otf2_spans *self, int64_t id, const tra_otf2_region *definition,
                        uint32_t name)
{
    used_region region = {.definition = definition, .id = id, .name = name};
    region.paradigm =
        tra_trace_intern(self->decoding->trace, tra_otf2_paradigm_name(definition->paradigm));
    set_category(self, &region, 0);
    return name && TRA_PUSH(&self->regions, region);
}

static bool add_region(tra_otf2_spans *self, OTF2_RegionRef id)
{
    const tra_otf2_region *definition = TRA_OTF2_FIND(self->archive->regions, id);
    if (!definition)
        definition = &undefined_region;
    uint32_t number = (uint32_t)self->regions.count;
    if (!push_region(self, id, definition, name_region(self, id, definition)))
        return false;
    if (id >= LOW_IDS)
        return tra_map_put(&self->region_numbers, id, number);
    if (!TRA_EXTEND(&self->low_numbers, (size_t)id + 1))
        return false;
    self->low_numbers.items[id] = number + 1;
    return true;
}

uint32_t tra_otf2_spans_number_region(tra_otf2_spans *self, OTF2_RegionRef id)
{
    uint32_t number = tra_map_get(&self->region_numbers, id);
    if (number != TRA_NONE)
        return number;
    if (add_region(self, id))
        return (uint32_t)self->regions.count - 1;
    self->decoding->trace->failed = true;
    return TRA_NONE;
}

void tra_otf2_spans_add_flush(tra_otf2_spans *self, uint64_t start, uint64_t end)
{
    static const tra_otf2_region flush = {.file = OTF2_UNDEFINED_STRING,
                                          .role = OTF2_REGION_ROLE_ARTIFICIAL,
                                          .paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM};
    tra_trace *trace = self->decoding->trace;
    if (!self->flush_number) {
        if (!push_region(self, TRA_NULL_INT, &flush,
                         tra_trace_intern(trace, TRA_TEXT("(buffer flush)")))) {
            trace->failed = true;
            return;
        }
        self->flush_number = (uint32_t)self->regions.count;
    }
    tra_pairing_enter(&self->pairing, &(tra_pairing_event){start, 0, self->flush_number - 1});
    tra_pairing_leave(&self->pairing, &(tra_pairing_event){end, 0, self->flush_number - 1});
}

const tra_otf2_region *tra_otf2_spans_region(const tra_otf2_spans *self, uint32_t number)
{
    return self->regions.items[number].definition;
}

static uint32_t merge_arguments(tra_otf2_spans *self, const used_region *region,
                                const tra_pairing_interval *interval)
{
    tra_otf2_attributes *attributes = &self->attributes;
    self->both_ends.size = 0;
    tra_arguments_merge(&self->both_ends, tra_otf2_attributes_list(attributes, interval->enter_tag),
                        tra_otf2_attributes_list(attributes, interval->leave_tag), false);
    tra_otf2_attributes_drop(attributes, interval->enter_tag);
    tra_otf2_attributes_drop(attributes, interval->leave_tag);
    tra_arguments_merge(&self->arguments, tra_buffer_text(&self->both_ends),
                        tra_pool_text(&self->packed, region->packed), false);
    self->decoding->trace->failed |= self->both_ends.failed;
    return tra_arguments_store(self->decoding->trace, &self->arguments);
}

static inline uint32_t arguments_of(tra_otf2_spans *self, used_region *region,
                                    const tra_pairing_interval *interval)
{
    if (tra_otf2_tag_has_list(interval->enter_tag | interval->leave_tag))
        return merge_arguments(self, region, interval);
    if (region->batch != self->batch) {
        region->arguments =
            tra_pool_import(&self->decoding->trace->texts, &self->packed, region->packed);
        region->batch = self->batch;
    }
    return region->arguments;
}

/* False if its times cannot be held. */
static inline bool fill_span(tra_otf2_spans *self, const tra_pairing_interval *interval,
                             tra_span *span)
{
    used_region *region = &self->regions.items[interval->region];
    uint32_t category = tra_otf2_tag_category(interval->enter_tag);
    if (!category)
        category = tra_otf2_tag_category(interval->leave_tag);
    if (TRA_UNLIKELY(category != region->category))
        set_category(self, region, category);
    /* Nesting by time then reports the limit. */
    if (TRA_UNLIKELY(interval->depth > TRA_DEEPEST))
        self->pairing.is_irregular = true;
    uint32_t arguments =
        self->attributes.wants_arguments ? arguments_of(self, region, interval) : 0;
    tra_uint128 end = tra_otf2_nanoseconds(&self->archive->clock, interval->end);
    *span =
        (tra_span){.start = (int64_t)tra_otf2_nanoseconds(&self->archive->clock, interval->start),
                   .end = (int64_t)end,
                   .name = region->name,
                   .category = category ? category : region->paradigm,
                   .arguments = arguments,
                   .track = self->track,
                   .depth = (uint32_t)tra_min(interval->depth, TRA_DEEPEST),
                   .kind = region->kind,
                   .flags = interval->flags};
    return end <= INT64_MAX;
}

/* For the first `count` intervals, which are being stored. Any that were left out came last, as
 * they end the latest. */
static void note_marks(tra_otf2_spans *self, size_t count)
{
    tra_trace *trace = self->decoding->trace;
    trace->failed |= !TRA_EXTEND(&self->marked, (size_t)self->pairing.marks + 1);
    for (size_t i = 0; !trace->failed && i < count; i++)
        if (self->pairing.intervals.items[i].mark)
            self->marked.items[self->pairing.intervals.items[i].mark] =
                (uint32_t)(trace->spans.count + i + 1);
}

/* Returns all their flags. The spans are made in place, which is much faster than pushing each. */
static uint32_t store_intervals(tra_otf2_spans *self)
{
    tra_trace *trace = self->decoding->trace;
    const tra_pairing_interval *intervals = self->pairing.intervals.items;
    size_t count = self->pairing.intervals.count, stored = trace->spans.count,
           most = stored + count;
    if (most >= TRA_NONE || !TRA_RESERVE(&trace->spans, most)) {
        trace->failed = true;
        return 0;
    }
    uint32_t flags = 0;
    for (size_t i = 0; i < count; i++) {
        flags |= intervals[i].flags;
        if (TRA_LIKELY(fill_span(self, &intervals[i], &trace->spans.items[stored])))
            stored++;
    }
    if (self->pairing.marks)
        note_marks(self, stored - trace->spans.count);
    trace->spans.count = stored;
    tra_warn_times(self->decoding->diagnostics, (int64_t)(most - stored), TRA_DIAGNOSTIC_BAD_EVENT,
                   tra_in_file(self->archive->name),
                   "a span is left out: its time does not fit in 64 bits of nanoseconds");
    return flags;
}

/* Adds "'name' on 'track' of 'process' at T ns", for a warning. */
static const char *describe(const tra_otf2_spans *self, tra_buffer *out, uint32_t region,
                            uint64_t time)
{
    const tra_trace *trace = self->decoding->trace;
    const tra_track *track = &trace->tracks.items[self->track];
    out->size = 0;
    tra_buffer_format(out, "'%.120s' on '%.120s'",
                      tra_trace_name(trace, self->regions.items[region].name).data,
                      tra_trace_name(trace, track->name).data);
    tra_text process = tra_trace_name(trace, tra_track_process(trace, track)->name);
    if (process.data)
        tra_buffer_format(out, " of '%.120s'", process.data);
    tra_uint128 nanoseconds = tra_otf2_nanoseconds(&self->archive->clock, time);
    if (nanoseconds <= INT64_MAX)
        tra_buffer_format(out, " at %" PRId64 " ns", (int64_t)nanoseconds);
    return tra_buffer_string(out);
}

static tally count_flagged(const tra_pairing *pairing, uint32_t flag)
{
    tally found = {0};
    for (size_t i = 0; i < pairing->intervals.count; i++)
        if (pairing->intervals.items[i].flags & flag && found.count++ == 0)
            found.first = i;
    return found;
}

static const char *describe_first(const tra_otf2_spans *self, tra_buffer *out, tally found)
{
    if (found.count == 0)
        return "";
    const tra_pairing_interval *first = &self->pairing.intervals.items[found.first];
    return describe(self, out, first->region, first->start);
}

static void report_flagged(tra_otf2_spans *self, tra_buffer *text)
{
    tra_diagnostics *list = self->decoding->diagnostics;
    tra_place place = tra_in_file(self->archive->name);
    tally found = count_flagged(&self->pairing, TRA_FLAG_UNCLOSED);
    tra_warn_times(list, found.count, TRA_DIAGNOSTIC_UNCLOSED, place,
                   "the Enter of %s has no Leave; the span is flagged, and its end inferred",
                   describe_first(self, text, found));
    found = count_flagged(&self->pairing, TRA_FLAG_MISMATCHED);
    tra_warn_times(list, found.count, TRA_DIAGNOSTIC_MISMATCHED, place,
                   "the Enter of %s is ended by the Leave of another region; the span is flagged",
                   describe_first(self, text, found));
    found = count_flagged(&self->pairing, TRA_FLAG_AMBIGUOUS);
    tra_warn_times(list, found.count, TRA_DIAGNOSTIC_AMBIGUOUS, place,
                   "the launch of %s overlaps another of the same name; they are flagged, and "
                   "taken to end in the order they began",
                   describe_first(self, text, found));
}

static void report_orphans(tra_otf2_spans *self, tra_buffer *text)
{
    const tra_pairing_event *orphans = self->pairing.orphans.items;
    size_t count = self->pairing.orphans.count;
    if (count)
        tra_warn_times(self->decoding->diagnostics, (int64_t)count, TRA_DIAGNOSTIC_ORPHAN_END,
                       tra_in_file(self->archive->name), "the Leave of %s has no Enter",
                       describe(self, text, orphans[0].region, orphans[0].time));
    for (size_t i = 0; i < count; i++)
        tra_otf2_attributes_drop(&self->attributes, orphans[i].tag);
}

void tra_otf2_spans_store(tra_otf2_spans *self)
{
    tra_pairing *pairing = &self->pairing;
    self->batch++;
    uint32_t flags = store_intervals(self);
    tra_buffer text = {0};
    if (flags)
        report_flagged(self, &text);
    report_orphans(self, &text);
    self->decoding->trace->failed |= pairing->failed || text.failed;
    tra_buffer_free(&text);
    pairing->intervals.count = pairing->orphans.count = 0;
}

void tra_otf2_spans_finish(tra_otf2_spans *self, uint64_t last_time)
{
    tra_pairing_finish(&self->pairing, last_time);
    tra_otf2_spans_store(self);
    bool is_exact = !self->pairing.is_queue && !self->pairing.is_irregular;
    self->decoding->trace->tracks.items[self->track].order =
        is_exact ? TRA_POSTORDER : TRA_PARENTS_FIRST;
}

void tra_otf2_spans_release(tra_otf2_spans *self)
{
    tra_pairing_release(&self->pairing);
    tra_otf2_attributes_release(&self->attributes);
    tra_map_free(&self->region_numbers);
    free(self->low_numbers.items);
    free(self->regions.items);
    free(self->marked.items);
    tra_pool_free(&self->packed);
    tra_buffer_free(&self->arguments);
    tra_buffer_free(&self->both_ends);
}
