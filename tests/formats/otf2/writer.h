/* Writes real OTF2 archives for tests, through libotf2. */
#ifndef TRA_TESTS_FORMATS_OTF2_WRITER_H
#define TRA_TESTS_FORMATS_OTF2_WRITER_H

#include "support/support.h"

#include <otf2/otf2.h>

/* Asserts only on failure, since Check writes to a file on every assertion. */
#define OTF2_OK(call)                                                                              \
    do {                                                                                           \
        if ((call) != OTF2_SUCCESS)                                                                \
            ck_abort_msg("%s failed", #call);                                                      \
    } while (0)

#define THREAD OTF2_LOCATION_TYPE_CPU_THREAD
#define STREAM OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
#define NANOSECONDS UINT64_C(1000000000)

typedef struct writer {
    const char *anchor;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    OTF2_StringRef strings;
    bool has_letter[128];
} writer;

/* Begins FOLDER/traces.otf2 in the scratch folder, with nothing defined. */
writer *begin_bare_archive(const char *folder);

/* The same with a clock, node 0 "host" and group 0 "process". */
writer *begin_archive(const char *folder, uint64_t ticks_per_second);

/* Returns the anchor's path. */
const char *end_archive(writer *self);

OTF2_StringRef define_string(writer *self, const char *text);
void define_node(writer *self, uint32_t id, const char *name, const char *class_name,
                 uint32_t parent);
void define_group(writer *self, uint32_t id, const char *name, uint32_t node);
void define_region(writer *self, uint32_t id, const char *name, OTF2_RegionRole role,
                   OTF2_Paradigm paradigm);
void define_attribute(writer *self, uint32_t id, const char *name, OTF2_Type type);

/* Defines a member, and a class of it alone, both with this id. Its unit is "W". */
void define_metric(writer *self, uint32_t id, const char *name, OTF2_MetricMode mode,
                   OTF2_Base base, int64_t exponent);

/* Also makes its two files. */
OTF2_EvtWriter *define_location(writer *self, uint64_t id, const char *name, OTF2_LocationType type,
                                uint32_t group);

/* In "+A@0 ?x@2 -A@5", + is an Enter, - a Leave and ? an event of another kind. A region's id is
 * its letter. */
void write_script(writer *self, OTF2_EvtWriter *events, const char *script);

void write_real(OTF2_EvtWriter *events, uint64_t time, uint32_t metric, double value);

/* An archive with one script for each location, separated by "|". They are called L0, L1 and so on.
 */
const char *archive_of_scripts(const char *folder, OTF2_LocationType type, const char *scripts);

/* cells() of an archive's events. */
const char *event_cells(const char *path, const tra_options *options, const char *columns);

#endif
