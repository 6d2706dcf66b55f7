/* Turns one location's Enters and Leaves into spans. */
#ifndef TRA_FORMATS_OTF2_SPANS_H
#define TRA_FORMATS_OTF2_SPANS_H

#include "formats/otf2/attributes.h"
#include "formats/otf2/pairing.h"

/* Lack of memory is noted in the trace. */
typedef struct tra_otf2_spans {
    const tra_otf2_archive *archive;
    tra_decoding *decoding;
    uint32_t track;
    bool is_on_accelerator;
    bool reads_attributes;
    tra_pairing pairing;
    tra_otf2_attributes attributes;

    /* Only the regions that this location uses, so that its cost does not grow with the rest. */
    TRA_VECTOR(struct tra_otf2_used_region) regions;
    tra_indexes low_numbers; /* in `regions`, plus 1, for the low ids that most writers use */
    tra_map region_numbers;  /* in `regions`, for other ids */
    tra_pool packed;         /* the regions' own arguments */
    tra_indexes marked;      /* per mark of the pairing: its span plus 1, once stored */
    uint32_t flush_number;   /* of the region that stands for the tracer's flushes, plus 1 */
    uint64_t batch;
    tra_buffer arguments, both_ends;
} tra_otf2_spans;

/* `track` is in the decoding's trace. */
void tra_otf2_spans_begin(tra_otf2_spans *self, const tra_otf2_archive *archive,
                          const tra_otf2_location *location, tra_decoding *decoding,
                          uint32_t track);

/* The number of a region that `low_numbers` lacks; TRA_NONE when out of memory. */
uint32_t tra_otf2_spans_number_region(tra_otf2_spans *self, OTF2_RegionRef id);

/* `arguments` are packed, and go to the span beside its attributes. */
static inline void tra_otf2_spans_add(tra_otf2_spans *self, bool is_enter, uint64_t time,
                                      OTF2_RegionRef region, OTF2_AttributeList *attributes,
                                      tra_text arguments)
{
    uint32_t low = region < self->low_numbers.count ? self->low_numbers.items[region] : 0;
    tra_pairing_event event = {
        .time = time, .region = low ? low - 1 : tra_otf2_spans_number_region(self, region)};
    if (TRA_UNLIKELY(event.region == TRA_NONE))
        return;
    if (self->reads_attributes && OTF2_AttributeList_GetNumberOfElements(attributes))
        event.tag = tra_otf2_attributes_take(&self->attributes, attributes, is_enter);
    if (arguments.size)
        event.tag = tra_otf2_attributes_extend(&self->attributes, event.tag, arguments);
    if (is_enter)
        tra_pairing_enter(&self->pairing, &event);
    else
        tra_pairing_leave(&self->pairing, &event);
}

/* Adds the time in which the tracer wrote out its buffer, beneath whatever is open. */
void tra_otf2_spans_add_flush(tra_otf2_spans *self, uint64_t start, uint64_t end);

/* The definition of a region that the pairing has numbered. */
const tra_otf2_region *tra_otf2_spans_region(const tra_otf2_spans *self, uint32_t number);

/* Once finished: the span with this mark, or TRA_NONE. The part must be held whole. */
static inline uint32_t tra_otf2_spans_find_marked(const tra_otf2_spans *self, uint32_t mark)
{
    return mark < self->marked.count ? self->marked.items[mark] - 1 : TRA_NONE;
}

/* Stores the spans completed so far. Call it once in each step. */
void tra_otf2_spans_store(tra_otf2_spans *self);

/* Stores the rest. `last_time` is that of the location's last event of any kind. */
void tra_otf2_spans_finish(tra_otf2_spans *self, uint64_t last_time);

void tra_otf2_spans_release(tra_otf2_spans *self);

#endif
