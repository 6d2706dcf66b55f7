#include "writer.h"

#include <stdlib.h>

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

writer *begin_bare_archive(const char *folder)
{
    static const OTF2_FlushCallbacks flush = {always_flush, NULL};
    writer *self = keep(calloc(1, sizeof *self), free);
    ck_assert_ptr_nonnull(self);
    self->anchor = printed("%s/traces.otf2", scratch_path(folder));
    self->archive =
        OTF2_Archive_Open(scratch_path(folder), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_OK(OTF2_Archive_SetFlushCallbacks(self->archive, &flush, NULL));
    OTF2_OK(OTF2_Archive_SetSerialCollectiveCallbacks(self->archive));
    OTF2_OK(OTF2_Archive_OpenEvtFiles(self->archive));
    OTF2_OK(OTF2_Archive_OpenDefFiles(self->archive));
    self->definitions = OTF2_Archive_GetGlobalDefWriter(self->archive);
    return self;
}

writer *begin_archive(const char *folder, uint64_t ticks_per_second)
{
    writer *self = begin_bare_archive(folder);
    OTF2_OK(OTF2_GlobalDefWriter_WriteClockProperties(self->definitions, ticks_per_second, 0, 0,
                                                      OTF2_UNDEFINED_TIMESTAMP));
    define_node(self, 0, "host", "node", OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    define_group(self, 0, "process", 0);
    return self;
}

const char *end_archive(writer *self)
{
    OTF2_OK(OTF2_Archive_Close(self->archive));
    return self->anchor;
}

OTF2_StringRef define_string(writer *self, const char *text)
{
    OTF2_OK(OTF2_GlobalDefWriter_WriteString(self->definitions, self->strings, text));
    return self->strings++;
}

void define_node(writer *self, uint32_t id, const char *name, const char *class_name,
                 uint32_t parent)
{
    OTF2_StringRef name_id = define_string(self, name), class_id = define_string(self, class_name);
    OTF2_OK(
        OTF2_GlobalDefWriter_WriteSystemTreeNode(self->definitions, id, name_id, class_id, parent));
}

void define_group(writer *self, uint32_t id, const char *name, uint32_t node)
{
    OTF2_OK(OTF2_GlobalDefWriter_WriteLocationGroup(
        self->definitions, id, define_string(self, name), OTF2_LOCATION_GROUP_TYPE_PROCESS, node,
        OTF2_UNDEFINED_LOCATION_GROUP));
}

void define_region(writer *self, uint32_t id, const char *name, OTF2_RegionRole role,
                   OTF2_Paradigm paradigm)
{
    OTF2_StringRef string = define_string(self, name);
    OTF2_OK(OTF2_GlobalDefWriter_WriteRegion(self->definitions, id, string, string, string, role,
                                             paradigm, OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING,
                                             0, 0));
}

void define_attribute(writer *self, uint32_t id, const char *name, OTF2_Type type)
{
    OTF2_StringRef string = define_string(self, name);
    OTF2_OK(OTF2_GlobalDefWriter_WriteAttribute(self->definitions, id, string, string, type));
}

void define_metric(writer *self, uint32_t id, const char *name, OTF2_MetricMode mode,
                   OTF2_Base base, int64_t exponent)
{
    OTF2_StringRef string = define_string(self, name), unit = define_string(self, "W");
    OTF2_OK(OTF2_GlobalDefWriter_WriteMetricMember(self->definitions, id, string, string,
                                                   OTF2_METRIC_TYPE_OTHER, mode, OTF2_TYPE_DOUBLE,
                                                   base, exponent, unit));
    OTF2_OK(OTF2_GlobalDefWriter_WriteMetricClass(
        self->definitions, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU));
}

OTF2_EvtWriter *define_location(writer *self, uint64_t id, const char *name, OTF2_LocationType type,
                                uint32_t group)
{
    /* As in many real archives, the declared number of events is wrong. */
    OTF2_OK(OTF2_GlobalDefWriter_WriteLocation(self->definitions, id, define_string(self, name),
                                               type, 2, group));
    OTF2_Archive_GetDefWriter(self->archive, id);
    return OTF2_Archive_GetEvtWriter(self->archive, id);
}

void write_script(writer *self, OTF2_EvtWriter *events, const char *script)
{
    while (*(script += strspn(script, " "))) {
        char action = script[0], name[] = {script[1], '\0'}, *rest;
        uint32_t region = (unsigned char)name[0];
        uint64_t time = strtoull(script + 3, &rest, 10);
        script = rest;
        if (action == '?') {
            OTF2_OK(OTF2_EvtWriter_MpiSend(events, NULL, time, 1, 0, 7, 1024));
            continue;
        }
        if (!self->has_letter[region])
            define_region(self, region, name, OTF2_REGION_ROLE_UNKNOWN, OTF2_PARADIGM_UNKNOWN);
        self->has_letter[region] = true;
        OTF2_OK((action == '+' ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(events, NULL, time,
                                                                              region));
    }
}

void write_real(OTF2_EvtWriter *events, uint64_t time, uint32_t metric, double value)
{
    OTF2_Type type = OTF2_TYPE_DOUBLE;
    OTF2_MetricValue packed = {.floating_point = value};
    OTF2_OK(OTF2_EvtWriter_Metric(events, NULL, time, metric, 1, &type, &packed));
}

const char *archive_of_scripts(const char *folder, OTF2_LocationType type, const char *scripts)
{
    writer *self = begin_archive(folder, NANOSECONDS);
    char *rest = printed("%s", scripts);
    for (unsigned id = 0; rest; id++)
        write_script(self, define_location(self, id, printed("L%u", id), type, 0),
                     strsep(&rest, "|"));
    return end_archive(self);
}

const char *event_cells(const char *path, const tra_options *options, const char *columns)
{
    return cells(table_from(tra_input_list_events, input_of_path(path), options), columns);
}
