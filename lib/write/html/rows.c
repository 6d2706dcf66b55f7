#include "write/html/rows.h"

#include "model/nesting.h"
#include "table/top.h"
#include "write/timeline/lanes.h"

typedef struct arranging {
    const tra_trace *trace;
    tra_rows *rows;
    size_t ties_left; /* how many more spans exactly as long as the cutoff may be kept */
    tra_lanes lanes;

    /* About the track at hand. */
    tra_indexes kept;       /* its spans, in the trace */
    tra_indexes kept_above; /* see tra_depth_among_kept() */
    tra_trace band;         /* only `spans`: copies of those being placed, with their new depths */
    tra_indexes lane_rows;  /* per lane: its levels, and then its first row */
    tra_indexes row_places; /* per row: where its next span goes */
} arranging;

static inline int64_t length_at(const void *context, uint32_t span)
{
    return tra_span_length((const tra_span *)context + span);
}

static bool find_cutoff(arranging *self, size_t most)
{
    const tra_trace *trace = self->trace;
    self->ties_left = most;
    if (trace->spans.count <= most)
        return true;
    if (!tra_top_cutoff(trace->spans.count, (int64_t)most, length_at, trace->spans.items,
                        &self->rows->cutoff_ns))
        return false;
    for (size_t i = 0; i < trace->spans.count; i++)
        self->ties_left -= tra_span_length(&trace->spans.items[i]) > self->rows->cutoff_ns;
    return true;
}

static bool keeps(arranging *self, const tra_span *span)
{
    if (tra_span_length(span) != self->rows->cutoff_ns)
        return tra_span_length(span) > self->rows->cutoff_ns;
    return self->ties_left && self->ties_left--;
}

static bool choose_spans(arranging *self, const tra_track *track)
{
    self->kept.count = self->band.spans.count = 0;
    for (size_t i = track->first; i < track->first + track->count; i++) {
        tra_span span = self->trace->spans.items[i];
        bool is_kept = keeps(self, &span);
        uint32_t depth = tra_depth_among_kept(&self->kept_above, &span, is_kept);
        if (depth == TRA_NONE)
            return false;
        span.depth = depth;
        if (is_kept && !(TRA_PUSH(&self->kept, (uint32_t)i) && TRA_PUSH(&self->band.spans, span)))
            return false;
    }
    return true;
}

/* Stacks the lanes one under another, and gives the number of rows that they take. */
static uint32_t number_rows(arranging *self)
{
    uint32_t *lane_rows = self->lane_rows.items, row_count = 0;
    for (size_t i = 0; i < self->lanes.places.count; i++) {
        tra_lane_place place = self->lanes.places.items[i];
        if (lane_rows[place.lane] <= place.depth)
            lane_rows[place.lane] = place.depth + 1;
    }
    for (uint32_t lane = 0; lane < self->lanes.count; lane++) {
        uint32_t levels = lane_rows[lane];
        lane_rows[lane] = row_count;
        row_count += levels;
    }
    return row_count;
}

static uint32_t row_of(const void *context, uint32_t position)
{
    const arranging *self = context;
    tra_lane_place place = self->lanes.places.items[position];
    return self->lane_rows.items[place.lane] + place.depth;
}

/* Adds rows for a stretch of the kept spans. */
static bool place_band(arranging *self, size_t first, size_t count)
{
    tra_rows *rows = self->rows;
    tra_track stretch = {.first = first, .count = count};
    self->lane_rows.count = self->row_places.count = 0;
    if (!tra_lanes_split(&self->lanes, &self->band, &stretch, TRA_NONE) ||
        !TRA_EXTEND(&self->lane_rows, self->lanes.count))
        return false;
    size_t row_count = number_rows(self), first_row = rows->row_sizes.count;
    size_t place = rows->spans.count;
    if (!TRA_EXTEND(&rows->row_sizes, first_row + row_count) ||
        !TRA_EXTEND(&self->row_places, row_count + 1) || !TRA_EXTEND(&rows->spans, place + count))
        return false;
    uint32_t *placed = rows->spans.items + place, *starts = self->row_places.items;
    tra_sort_into_buckets(placed, count, starts, row_count, row_of, self);
    for (size_t row = 0; row < row_count; row++)
        rows->row_sizes.items[first_row + row] = starts[row + 1] - starts[row];
    for (size_t i = 0; i < count; i++)
        placed[i] = self->kept.items[first + placed[i]];
    return true;
}

static bool has_earlier_category(const void *context, uint32_t a, uint32_t b)
{
    const tra_span *spans = context;
    return spans[a].category < spans[b].category;
}

static bool place_by_category(arranging *self)
{
    const tra_span *spans = self->trace->spans.items;
    tra_span *band = self->band.spans.items;
    size_t count = self->kept.count;
    if (!tra_sort_indexes(self->kept.items, count, has_earlier_category, spans))
        return false;
    for (size_t i = 0; i < count; i++)
        band[i] = spans[self->kept.items[i]];
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && band[end].category == band[first].category)
            end++;
        if (!place_band(self, first, end - first))
            return false;
    }
    return true;
}

static bool place_track(arranging *self, const tra_track *track)
{
    size_t rows_before = self->rows->row_sizes.count;
    if (!choose_spans(self, track))
        return false;
    bool is_banded = tra_rows_are_by_category(track);
    if (self->kept.count &&
        !(is_banded ? place_by_category(self) : place_band(self, 0, self->kept.count)))
        return false;
    return TRA_PUSH(&self->rows->row_counts, (uint32_t)(self->rows->row_sizes.count - rows_before));
}

bool tra_rows_arrange(tra_rows *rows, const tra_trace *trace, size_t most)
{
    arranging self = {.trace = trace, .rows = rows};
    bool is_whole = find_cutoff(&self, most);
    for (size_t i = 0; is_whole && i < trace->tracks.count; i++)
        is_whole = place_track(&self, &trace->tracks.items[i]);
    tra_lanes_release(&self.lanes);
    tra_trace_release(&self.band);
    free(self.kept.items);
    free(self.kept_above.items);
    free(self.lane_rows.items);
    free(self.row_places.items);
    return is_whole;
}

void tra_rows_release(tra_rows *rows)
{
    free(rows->spans.items);
    free(rows->row_sizes.items);
    free(rows->row_counts.items);
    *rows = (tra_rows){0};
}
