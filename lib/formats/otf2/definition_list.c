#include "formats/otf2/definition_list.h"

#include "formats/otf2/definitions.h"
#include "model/arguments.h"

typedef struct lister {
    const tra_otf2_archive *archive;
    tra_definition_sink sink;
    tra_buffer fields;
} lister;

static void add_string(lister *self, const char *field, OTF2_StringRef string)
{
    tra_arguments_add_text(&self->fields, field, tra_otf2_string(self->archive, string));
}

static void add_number(lister *self, const char *field, uint64_t number)
{
    if (number <= INT64_MAX)
        tra_arguments_add_int(&self->fields, field, (int64_t)number);
}

static int64_t reference(uint32_t id)
{
    return id == OTF2_UNDEFINED_UINT32 ? TRA_NULL_INT : id;
}

/* With the fields added so far. */
static OTF2_CallbackCode put(lister *self, const char *type, int64_t id, OTF2_StringRef name,
                             uint32_t parent)
{
    if (self->fields.failed)
        return OTF2_CALLBACK_INTERRUPT;
    self->sink.put(self->sink.context, &(tra_definition){type, id, reference(parent),
                                                         tra_otf2_string(self->archive, name),
                                                         tra_buffer_text(&self->fields)});
    self->fields.size = 0;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock(void *self, uint64_t resolution, uint64_t offset, uint64_t length,
                                  uint64_t realtime)
{
    add_number(self, "timer_resolution", resolution);
    add_number(self, "global_offset", offset);
    add_number(self, "trace_length", length);
    add_number(self, "realtime_timestamp", realtime);
    return put(self, "clock_properties", TRA_NULL_INT, OTF2_UNDEFINED_STRING,
               OTF2_UNDEFINED_UINT32);
}

static OTF2_CallbackCode on_attribute(void *self, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    add_string(self, "description", description);
    add_number(self, "type", type);
    return put(self, "attribute", id, name, OTF2_UNDEFINED_UINT32);
}

static OTF2_CallbackCode on_node(void *self, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    add_string(self, "class_name", class_name);
    return put(self, "system_tree_node", id, name, parent);
}

static OTF2_CallbackCode on_group(void *self, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                  OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                  OTF2_LocationGroupRef creator)
{
    add_number(self, "location_group_type", type);
    if (creator != OTF2_UNDEFINED_LOCATION_GROUP)
        add_number(self, "creating_location_group", creator);
    return put(self, "location_group", id, name, node);
}

static OTF2_CallbackCode on_location(void *self, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    if (id == OTF2_UNDEFINED_LOCATION)
        return OTF2_CALLBACK_SUCCESS;
    add_number(self, "type", type);
    add_number(self, "number_of_events", events);
    return put(self, "location", (int64_t)id, name, group);
}

static OTF2_CallbackCode on_region(void *self, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t end_line)
{
    add_string(self, "canonical_name", canonical_name);
    add_string(self, "description", description);
    add_number(self, "region_role", role);
    add_number(self, "paradigm", paradigm);
    add_number(self, "region_flags", flags);
    add_string(self, "source_file", file);
    add_number(self, "begin_line_number", line);
    add_number(self, "end_line_number", end_line);
    return put(self, "region", id, name, OTF2_UNDEFINED_UINT32);
}

static OTF2_CallbackCode on_source_line(void *self, OTF2_SourceCodeLocationRef id,
                                        OTF2_StringRef file, uint32_t line)
{
    add_string(self, "file", file);
    add_number(self, "line_number", line);
    return put(self, "source_code_location", id, OTF2_UNDEFINED_STRING, OTF2_UNDEFINED_UINT32);
}

static void set_callbacks(OTF2_GlobalDefReaderCallbacks *callbacks)
{
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(callbacks, on_source_line);
}

tra_error *tra_otf2_list_definitions(const tra_otf2_archive *archive, tra_definition_sink sink)
{
    lister self = {archive, sink};
    tra_otf2_definition_reading reading = {archive->name, archive->sound_definitions, set_callbacks,
                                           &self};
    tra_error *error = tra_otf2_visit_definitions(archive, &reading);
    tra_buffer_free(&self.fields);
    if (!error && reading.is_damaged)
        return tra_otf2_open_error(archive->name);
    return error;
}
