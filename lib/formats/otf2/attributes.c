#include "formats/otf2/attributes.h"

#include "formats/otf2/regions.h"
#include "model/arguments.h"

#include <inttypes.h>

/* An integer that no argument can hold keeps its digits, as text. */
static tra_argument integer_argument(tra_otf2_attributes *self, tra_text name, tra_int128 value)
{
    if (tra_fits_int(value))
        return tra_int_argument(name, (int64_t)value);
    tra_buffer_format(&self->value, "%s%" PRIu64, value < 0 ? "-" : "",
                      (uint64_t)(value < 0 ? -value : value));
    return tra_text_argument(name, tra_buffer_text(&self->value));
}

/* What a reference stands for, where that is known; else absent text. */
static tra_text describe_reference(tra_otf2_attributes *self, OTF2_Type type, uint32_t id)
{
    const tra_otf2_archive *archive = self->archive;
    if (type == OTF2_TYPE_STRING)
        return tra_otf2_string(archive, id);
    if (self->gives_ids)
        return TRA_NO_TEXT;
    if (type == OTF2_TYPE_REGION) {
        const tra_otf2_region *region = TRA_OTF2_FIND(archive->regions, id);
        return region ? tra_otf2_region_name(archive, region) : TRA_NO_TEXT;
    }
    const tra_otf2_source_line *source =
        type == OTF2_TYPE_SOURCE_CODE_LOCATION ? TRA_OTF2_FIND(archive->source_lines, id) : NULL;
    if (!source)
        return TRA_NO_TEXT;
    tra_buffer_add_text(&self->value, tra_otf2_string(archive, source->file));
    tra_buffer_format(&self->value, ":%" PRIu32, source->line);
    return tra_buffer_text(&self->value);
}

static tra_argument argument_of(tra_otf2_attributes *self, tra_text name, OTF2_Type type,
                                OTF2_AttributeValue value)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
        return tra_int_argument(name, value.uint8);
    case OTF2_TYPE_UINT16:
        return tra_int_argument(name, value.uint16);
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_LOCATION:
        return integer_argument(self, name, value.uint64);
    case OTF2_TYPE_INT8:
        return tra_int_argument(name, value.int8);
    case OTF2_TYPE_INT16:
        return tra_int_argument(name, value.int16);
    case OTF2_TYPE_INT32:
        return tra_int_argument(name, value.int32);
    case OTF2_TYPE_INT64:
        return integer_argument(self, name, value.int64);
    case OTF2_TYPE_FLOAT:
        return tra_real_argument(name, value.float32);
    case OTF2_TYPE_DOUBLE:
        return tra_real_argument(name, value.float64);
    default: {
        tra_text text = describe_reference(self, type, value.uint32);
        return text.data ? tra_text_argument(name, text) : tra_int_argument(name, value.uint32);
    }
    }
}

static void pack(tra_otf2_attributes *self, tra_buffer *list, OTF2_AttributeRef id, OTF2_Type type,
                 OTF2_AttributeValue value, bool is_enter)
{
    self->name.size = self->value.size = 0;
    tra_text name = tra_otf2_name(self->archive, tra_map_get(&self->archive->attributes, id));
    if (!name.data || self->gives_ids) {
        const char *prefix = !self->gives_ids ? "attribute " : is_enter ? "enter." : "leave.";
        tra_buffer_format(&self->name, "%s%" PRIu32, prefix, id);
        name = tra_buffer_text(&self->name);
    }
    tra_argument argument = argument_of(self, name, type, value);
    tra_arguments_add(list, &argument);
    self->trace->failed |= list->failed || self->name.failed || self->value.failed;
}

static uint32_t category_of(tra_otf2_attributes *self, OTF2_StringRef string)
{
    uint32_t name = tra_map_get(&self->categories, string);
    if (name == TRA_NONE) {
        name = tra_trace_intern(self->trace, tra_otf2_name(self->archive, string));
        self->trace->failed |= !tra_map_put(&self->categories, string, name);
    }
    return name;
}

/* The number of an empty list, from 1; 0 when out of memory. */
static uint32_t take_list(tra_otf2_attributes *self)
{
    if (self->unused_lists.count)
        return self->unused_lists.items[--self->unused_lists.count];
    if (TRA_EXTEND(&self->lists, self->lists.count + 1))
        return (uint32_t)self->lists.count;
    self->trace->failed = true;
    return 0;
}

uint64_t tra_otf2_attributes_take(tra_otf2_attributes *self, OTF2_AttributeList *list,
                                  bool is_enter)
{
    uint32_t category = 0, number = 0;
    for (uint32_t left = OTF2_AttributeList_GetNumberOfElements(list); left; left--) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_PopAttribute(list, &id, &type, &value) != OTF2_SUCCESS)
            break;
        bool is_category = id == self->archive->category && type == OTF2_TYPE_STRING;
        if (is_category)
            category = category_of(self, value.stringRef);
        if (self->wants_arguments && (!is_category || self->gives_ids)) {
            number = number ? number : take_list(self);
            if (number)
                pack(self, &self->lists.items[number - 1], id, type, value, is_enter);
        }
    }
    return tra_map_pair(category, number);
}

uint64_t tra_otf2_attributes_extend(tra_otf2_attributes *self, uint64_t tag, tra_text arguments)
{
    if (!tra_otf2_tag_has_list(tag))
        tag |= take_list(self);
    if (tra_otf2_tag_has_list(tag)) {
        tra_buffer *list = &self->lists.items[(uint32_t)tag - 1];
        tra_buffer_add_text(list, arguments);
        self->trace->failed |= list->failed;
    }
    return tag;
}

tra_text tra_otf2_attributes_list(const tra_otf2_attributes *self, uint64_t tag)
{
    if (!tra_otf2_tag_has_list(tag))
        return TRA_NO_TEXT;
    return tra_buffer_text(&self->lists.items[(uint32_t)tag - 1]);
}

void tra_otf2_attributes_drop(tra_otf2_attributes *self, uint64_t tag)
{
    if (!tra_otf2_tag_has_list(tag))
        return;
    self->lists.items[(uint32_t)tag - 1].size = 0;
    self->trace->failed |= !TRA_PUSH(&self->unused_lists, (uint32_t)tag);
}

void tra_otf2_attributes_release(tra_otf2_attributes *self)
{
    for (size_t i = 0; i < self->lists.count; i++)
        tra_buffer_free(&self->lists.items[i]);
    free(self->lists.items);
    free(self->unused_lists.items);
    tra_map_free(&self->categories);
    tra_buffer_free(&self->name);
    tra_buffer_free(&self->value);
}
