#include "formats/otf2/counters.h"

#include "model/arguments.h"

#include <math.h>

enum {
    /* How far out the region of a Leave is looked for, where regions do not nest. */
    MOST_CROSSED = 64
};

/* A counter uses one of the two. Integers wrap, so that a difference is exact however large they
 * are. */
typedef struct amount {
    uint64_t integer;
    double real;
} amount;

typedef struct tra_otf2_counter {
    uint32_t name, self_name; /* in the trace's names */
    double scale;
    bool is_real;
    bool is_fresh; /* read since the last Enter or Leave */
    amount latest;
} counter;

typedef struct tra_otf2_count {
    amount at_enter, of_children;
    bool is_known;
} count_in_region;

typedef struct tra_otf2_counted_region {
    OTF2_RegionRef id;
    size_t first, count; /* its stretch of `counts` */
} counted_region;

static counter *find_counter(tra_otf2_counters *self, uint64_t key, const tra_otf2_member *member)
{
    uint32_t number = tra_map_get(&self->numbers, key);
    if (number != TRA_NONE)
        return &self->list.items[number];
    tra_text name = tra_otf2_name(self->archive, member->name);
    if (!name.data)
        return NULL;
    self->arguments.size = 0;
    tra_buffer_format(&self->arguments, TRA_SELF_PREFIX "%s", name.data);
    counter made = {.name = tra_trace_intern(self->trace, name),
                    .self_name = tra_trace_intern(self->trace, tra_buffer_text(&self->arguments)),
                    .scale =
                        pow(member->base == OTF2_BASE_BINARY ? 2 : 10, (double)member->exponent)};
    if (!self->arguments.failed && made.name && made.self_name && TRA_PUSH(&self->list, made) &&
        tra_map_put(&self->numbers, key, (uint32_t)self->list.count - 1))
        return &TRA_LAST(&self->list);
    self->trace->failed = true;
    return NULL;
}

void tra_otf2_counters_read(tra_otf2_counters *self, OTF2_MetricRef metric, size_t count,
                            const OTF2_Type *types, const OTF2_MetricValue *values)
{
    const tra_otf2_archive *archive = self->archive;
    const tra_otf2_metric *class = TRA_OTF2_FIND(archive->metrics, metric);
    for (size_t i = 0; class && class->is_strict && i < count && i < class->member_count; i++) {
        const tra_otf2_member *member =
            TRA_OTF2_FIND(archive->members, archive->class_members.items[class->first_member + i]);
        counter *read = member && member->mode == OTF2_METRIC_ACCUMULATED_START
                            ? find_counter(self, tra_map_pair(metric, (uint32_t)i), member)
                            : NULL;
        if (!read)
            continue;
        read->is_fresh = true;
        read->is_real = types[i] == OTF2_TYPE_DOUBLE;
        read->latest = read->is_real ? (amount){.real = values[i].floating_point}
                                     : (amount){.integer = values[i].unsigned_int};
    }
}

static amount less(amount a, amount b)
{
    return (amount){a.integer - b.integer, a.real - b.real};
}

static void add_argument(tra_otf2_counters *self, const counter *of, uint32_t name, amount value)
{
    tra_text text = tra_trace_name(self->trace, name);
    int64_t integer = (int64_t)value.integer;
    tra_argument argument =
        of->is_real || of->scale != 1 || integer == TRA_NULL_INT
            ? tra_real_argument(text, (of->is_real ? value.real : (double)integer) * of->scale)
            : tra_int_argument(text, integer);
    tra_arguments_add(&self->arguments, &argument);
}

/* Where a region's own count is unknown, its children count as its parent's. */
static void close_region(tra_otf2_counters *self, bool is_left)
{
    counted_region closed = self->open.items[--self->open.count];
    const counted_region *parent = self->open.count ? &TRA_LAST(&self->open) : NULL;
    for (size_t i = 0; i < closed.count; i++) {
        const counter *each = &self->list.items[i];
        const count_in_region *own = &self->counts.items[closed.first + i];
        amount total = own->of_children;
        if (is_left && own->is_known && each->is_fresh) {
            total = less(each->latest, own->at_enter);
            add_argument(self, each, each->name, total);
            add_argument(self, each, each->self_name, less(total, own->of_children));
        }
        if (parent && i < parent->count) {
            self->counts.items[parent->first + i].of_children.integer += total.integer;
            self->counts.items[parent->first + i].of_children.real += total.real;
        }
    }
    self->counts.count = closed.first;
}

static void leave_region(tra_otf2_counters *self, OTF2_RegionRef region)
{
    for (size_t out = 1; out <= self->open.count && out <= MOST_CROSSED; out++) {
        if (self->open.items[self->open.count - out].id != region)
            continue;
        for (; out; out--)
            close_region(self, out == 1);
        return;
    }
}

static void enter_region(tra_otf2_counters *self, OTF2_RegionRef region)
{
    counted_region entered = {region, self->counts.count, self->list.count};
    if (!TRA_RESERVE(&self->counts, entered.first + entered.count) ||
        !TRA_PUSH(&self->open, entered)) {
        self->trace->failed = true;
        return;
    }
    for (size_t i = 0; i < entered.count; i++)
        self->counts.items[self->counts.count++] = (count_in_region){
            .at_enter = self->list.items[i].latest, .is_known = self->list.items[i].is_fresh};
}

tra_text tra_otf2_counters_pass(tra_otf2_counters *self, bool is_enter, OTF2_RegionRef region)
{
    if (self->list.count == 0)
        return TRA_NO_TEXT;
    self->arguments.size = 0;
    (is_enter ? enter_region : leave_region)(self, region);
    for (size_t i = 0; i < self->list.count; i++)
        self->list.items[i].is_fresh = false;
    self->trace->failed |= self->arguments.failed;
    return self->arguments.failed ? TRA_NO_TEXT : tra_buffer_text(&self->arguments);
}

void tra_otf2_counters_release(tra_otf2_counters *self)
{
    tra_map_free(&self->numbers);
    free(self->list.items);
    free(self->open.items);
    free(self->counts.items);
    tra_buffer_free(&self->arguments);
}
