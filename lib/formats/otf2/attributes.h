/* Keeps the attributes of Enters and Leaves until their spans are complete. */
#ifndef TRA_FORMATS_OTF2_ATTRIBUTES_H
#define TRA_FORMATS_OTF2_ATTRIBUTES_H

#include "formats/otf2/archive.h"

/* Set the first four fields of a zeroed one to begin. Lack of memory is noted in the trace. */
typedef struct tra_otf2_attributes {
    const tra_otf2_archive *archive;
    tra_trace *trace;
    bool wants_arguments;
    bool gives_ids; /* see TRA_OPTION_OTF2_IDS */

    TRA_VECTOR(tra_buffer) lists; /* of packed arguments */
    tra_indexes unused_lists;
    tra_map categories; /* from the archive's strings to the trace's names */
    tra_buffer name, value;
} tra_otf2_attributes;

/* Empties an event's list, and gives a tag that stands for it. The tag of no attributes is 0. */
uint64_t tra_otf2_attributes_take(tra_otf2_attributes *self, OTF2_AttributeList *list,
                                  bool is_enter);

/* Adds packed arguments to those of a tag, and gives the tag that stands for them all. */
uint64_t tra_otf2_attributes_extend(tra_otf2_attributes *self, uint64_t tag, tra_text arguments);

/* The "category" attribute, in the trace's names; or 0. */
static inline uint32_t tra_otf2_tag_category(uint64_t tag)
{
    return (uint32_t)(tag >> 32);
}

/* Whether other attributes were kept. If so, the tag is to be dropped after use. */
static inline bool tra_otf2_tag_has_list(uint64_t tag)
{
    return (uint32_t)tag != 0;
}

/* Those other attributes, packed as arguments. */
tra_text tra_otf2_attributes_list(const tra_otf2_attributes *self, uint64_t tag);

void tra_otf2_attributes_drop(tra_otf2_attributes *self, uint64_t tag);

void tra_otf2_attributes_release(tra_otf2_attributes *self);

#endif
