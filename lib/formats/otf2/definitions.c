#include "formats/otf2/definitions.h"

#include "formats/otf2/file.h"

#include <inttypes.h>

typedef struct loader {
    tra_otf2_archive *archive;
    const char *path;
    tra_diagnostics *diagnostics;
    tra_pool recordings;         /* of a class of metrics by a location */
    tra_indexes first_instances; /* for each recording, in `metrics` */
} loader;

/* The callbacks stop the reading only when memory runs out. */
static OTF2_CallbackCode go_on_if(bool has_memory)
{
    return has_memory ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

/* Of two definitions with one id, the first holds. False when out of memory. */
#define DEFINE(table, id, item)                                                                    \
    (tra_map_get(&(table).ids, id) != TRA_NONE ||                                                  \
     (TRA_PUSH(&(table), item) && tra_map_put(&(table).ids, id, (uint32_t)(table).count - 1)))

static tra_otf2_archive *archive_of(void *context)
{
    return ((loader *)context)->archive;
}

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t realtime)
{
    tra_otf2_archive *archive = archive_of(context);
    if (archive->resolution || resolution == OTF2_UNDEFINED_UINT64)
        return OTF2_CALLBACK_SUCCESS;
    archive->resolution = resolution;
    archive->offset = offset;
    archive->length = length;
    archive->realtime = realtime == OTF2_UNDEFINED_TIMESTAMP ? 0 : realtime;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef id, const char *string)
{
    loader *self = context;
    tra_otf2_archive *archive = self->archive;
    tra_text known = tra_otf2_string(archive, id);
    if (!known.data) {
        uint32_t text = tra_pool_add(&archive->texts, tra_text_of(string));
        return go_on_if(text && tra_map_put(&archive->strings, id, text));
    }
    /* rocprofv3 takes a name's hash for its id, and those can collide. */
    if (strcmp(known.data, string) != 0)
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(self->path),
                 "'%.200s' has the same id as '%.200s', and goes by that name", string, known.data);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_attribute(void *context, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    (void)description, (void)type;
    return go_on_if(tra_map_put(&archive_of(context)->attributes, id, name));
}

static OTF2_CallbackCode on_node(void *context, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    tra_otf2_node node = {name, class_name, parent};
    return go_on_if(DEFINE(archive_of(context)->nodes, id, node));
}

static OTF2_CallbackCode on_domain(void *context, OTF2_SystemTreeNodeRef node,
                                   OTF2_SystemTreeDomain domain)
{
    return go_on_if(domain != OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY ||
                    tra_map_put(&archive_of(context)->hosts, node, 0));
}

static OTF2_CallbackCode on_group(void *context, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                  OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                  OTF2_LocationGroupRef creator)
{
    bool is_accelerator = type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR;
    tra_otf2_group group = {name, node, is_accelerator ? creator : OTF2_UNDEFINED_LOCATION_GROUP,
                            TRA_NULL_INT, TRA_NULL_INT};
    return go_on_if(DEFINE(archive_of(context)->groups, id, group));
}

static bool define_rank_list(tra_otf2_archive *archive, OTF2_GroupRef id, tra_otf2_rank_list list,
                             const uint64_t *members)
{
    if (TRA_OTF2_FIND(archive->rank_lists, id))
        return true;
    list.first = archive->listed_ranks.count;
    for (uint32_t place = 0; place < list.count; place++) {
        uint32_t rank = members[place] < TRA_NONE ? (uint32_t)members[place] : TRA_NONE;
        if (!TRA_PUSH(&archive->listed_ranks, rank) ||
            (rank != place && !tra_map_put(&archive->places, tra_map_pair(id, rank), place)))
            return false;
    }
    return DEFINE(archive->rank_lists, id, list);
}

static OTF2_CallbackCode on_communicator(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                         OTF2_GroupRef list, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    (void)parent, (void)flags;
    tra_otf2_communicator communicator = {name, {list, OTF2_UNDEFINED_GROUP}};
    return go_on_if(DEFINE(archive_of(context)->communicators, id, communicator));
}

static OTF2_CallbackCode on_inter_communicator(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                               OTF2_GroupRef first, OTF2_GroupRef second,
                                               OTF2_CommRef common, OTF2_CommFlag flags)
{
    (void)common, (void)flags;
    tra_otf2_communicator communicator = {name, {first, second}};
    return go_on_if(DEFINE(archive_of(context)->communicators, id, communicator));
}

static OTF2_CallbackCode on_parameter(void *context, OTF2_ParameterRef id, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    (void)type;
    return go_on_if(tra_map_put(&archive_of(context)->parameters, id, name));
}

/* MPI's group of locations lists them in the order of their ranks. EZTrace gives that group and the
 * world's list of ranks the same id. */
static OTF2_CallbackCode on_members(void *context, OTF2_GroupRef id, OTF2_StringRef name,
                                    OTF2_GroupType type, OTF2_Paradigm paradigm,
                                    OTF2_GroupFlag flags, uint32_t count, const uint64_t *members)
{
    (void)name;
    archive_of(context)->has_teams |= paradigm == OTF2_PARADIGM_OPENMP;
    if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF) {
        tra_otf2_rank_list list = {.count = count,
                                   .is_self = type == OTF2_GROUP_TYPE_COMM_SELF,
                                   .is_global = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS};
        return go_on_if(define_rank_list(archive_of(context), id, list, members));
    }
    tra_map *ranks = &archive_of(context)->ranks;
    if (type != OTF2_GROUP_TYPE_COMM_LOCATIONS || paradigm != OTF2_PARADIGM_MPI || ranks->count)
        return OTF2_CALLBACK_SUCCESS;
    for (uint32_t rank = 0; rank < count; rank++)
        if (!tra_map_put(ranks, members[rank], rank))
            return OTF2_CALLBACK_INTERRUPT;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    loader *self = context;
    /* libotf2 aborts if asked for the undefined location. */
    if (id == OTF2_UNDEFINED_LOCATION) {
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(self->path),
                 "a location has no id, and is left out");
        return OTF2_CALLBACK_SUCCESS;
    }
    tra_otf2_location location = {.id = id,
                                  .name = name,
                                  .group = group,
                                  .is_accelerator = type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                                  .declares_events = events > 0,
                                  .device = TRA_NULL_INT};
    return go_on_if(DEFINE(self->archive->locations, id, location));
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t end_line)
{
    (void)description, (void)flags, (void)end_line;
    tra_otf2_region region = {name, canonical_name, file, line, role, paradigm};
    return go_on_if(DEFINE(archive_of(context)->regions, id, region));
}

static OTF2_CallbackCode on_source_line(void *context, OTF2_SourceCodeLocationRef id,
                                        OTF2_StringRef file, uint32_t line)
{
    tra_otf2_source_line source_line = {file, line};
    return go_on_if(DEFINE(archive_of(context)->source_lines, id, source_line));
}

static OTF2_CallbackCode on_context(void *context, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source_line,
                                    OTF2_CallingContextRef parent)
{
    (void)source_line, (void)parent;
    return go_on_if(tra_map_put(&archive_of(context)->contexts, id, region));
}

static OTF2_CallbackCode on_member(void *context, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    (void)description, (void)type, (void)value_type;
    tra_otf2_member member = {name, unit, mode, base, exponent};
    return go_on_if(DEFINE(archive_of(context)->members, id, member));
}

static OTF2_CallbackCode on_class(void *context, OTF2_MetricRef id, uint8_t count,
                                  const OTF2_MetricMemberRef *members,
                                  OTF2_MetricOccurrence occurrence, OTF2_RecorderKind recorder)
{
    (void)recorder;
    tra_otf2_archive *archive = archive_of(context);
    tra_otf2_metric metric = {.first_member = archive->class_members.count,
                              .member_count = count,
                              .is_strict = occurrence == OTF2_METRIC_SYNCHRONOUS_STRICT};
    for (size_t i = 0; i < count; i++)
        if (!TRA_PUSH(&archive->class_members, members[i]))
            return OTF2_CALLBACK_INTERRUPT;
    return go_on_if(DEFINE(archive->metrics, id, metric));
}

static OTF2_CallbackCode on_instance(void *context, OTF2_MetricRef id, OTF2_MetricRef class_id,
                                     OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                     uint64_t scope)
{
    loader *self = context;
    tra_otf2_archive *archive = self->archive;
    tra_otf2_metric metric = {
        .is_instance = true, .class_id = class_id, .scope_type = scope_type, .scope = scope};
    uint64_t key[] = {class_id, recorder};
    uint32_t recording = tra_pool_add(&self->recordings, TRA_KEY(key));
    if (!recording || !DEFINE(archive->metrics, id, metric))
        return OTF2_CALLBACK_INTERRUPT;
    uint32_t index = tra_map_get(&archive->metrics.ids, id);
    if (recording > self->first_instances.count)
        return go_on_if(TRA_PUSH(&self->first_instances, index));
    uint32_t first = self->first_instances.items[recording - 1];
    if (first != index)
        archive->metrics.items[first].has_sibling = archive->metrics.items[index].has_sibling =
            true;
    return OTF2_CALLBACK_SUCCESS;
}

static void set_callbacks(OTF2_GlobalDefReaderCallbacks *callbacks)
{
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeDomainCallback(callbacks, on_domain);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_members);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_communicator);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(callbacks, on_source_line);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_instance);
}

static tra_error *visit(OTF2_Reader *reader, tra_otf2_definition_reading *reading)
{
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    if (!definitions)
        return tra_otf2_open_error(reading->path);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!callbacks)
        return tra_error_memory();
    reading->set_callbacks(callbacks);
    OTF2_ErrorCode code =
        OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, reading->context);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    if (code == OTF2_SUCCESS)
        code =
            OTF2_Reader_ReadGlobalDefinitions(reader, definitions, reading->count, &reading->done);
    if (code == OTF2_ERROR_INTERRUPTED_BY_CALLBACK || tra_otf2_lacks_memory(code))
        return tra_error_memory();
    reading->is_damaged = code != OTF2_SUCCESS;
    return NULL;
}

tra_error *tra_otf2_visit_definitions(const tra_otf2_archive *archive,
                                      tra_otf2_definition_reading *reading)
{
    if (!reading->count)
        return NULL;
    OTF2_Reader *reader = NULL;
    tra_error *error = tra_otf2_open_reader(archive, &reader);
    if (!error)
        error = visit(reader, reading);
    OTF2_Reader_Close(reader);
    return error;
}

tra_error *tra_otf2_read_definitions(tra_otf2_archive *archive, const char *path,
                                     tra_diagnostics *diagnostics)
{
    tra_otf2_file file;
    TRA_TRY(tra_otf2_file_frame(&file, path, TRA_OTF2_GLOBAL_DEFINITIONS, &archive->anchor));
    uint64_t count = file.framing.safe.records;
    bool is_whole = file.framing.state == TRA_OTF2_WHOLE;
    loader self = {.archive = archive, .path = path, .diagnostics = diagnostics};
    tra_otf2_definition_reading reading = {path, count, set_callbacks, &self};
    tra_error *error = tra_otf2_visit_definitions(archive, &reading);
    tra_pool_free(&self.recordings);
    free(self.first_instances.items);
    TRA_TRY(error);

    archive->sound_definitions = reading.done;
    is_whole &= !reading.is_damaged;
    if (reading.is_damaged)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(path),
                 "definition %" PRIu64 " is damaged; only those before it are used",
                 reading.done + 1);
    if (!is_whole && archive->locations.count == 0)
        return tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(path),
                             "the definitions are %s before the first location",
                             file.framing.state == TRA_OTF2_CUT ? "cut short" : "damaged");
    tra_otf2_file_warn(&file, diagnostics, "locations and names defined later are missing");
    if (is_whole && count < archive->anchor.definition_count)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(path),
                 "the file holds %" PRIu64 " definitions, but the anchor declares %" PRIu64, count,
                 archive->anchor.definition_count);
    return NULL;
}
