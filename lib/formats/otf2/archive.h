/* An archive's anchor and global definitions: what its locations share. Once open it is only read,
 * by any number of threads. */
#ifndef TRA_FORMATS_OTF2_ARCHIVE_H
#define TRA_FORMATS_OTF2_ARCHIVE_H

#include "base/map.h"
#include "formats/format.h"
#include "formats/otf2/anchor.h"
#include "formats/otf2/clock.h"

#include <otf2/otf2.h>

/* Definitions refer to each other by the archive's own ids, which may be sparse or undefined. */
#define TRA_OTF2_TABLE(type)                                                                       \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
        tra_map ids;                                                                               \
    }

static inline void *tra_otf2_find(void *items, size_t item_size, const tra_map *ids, uint64_t id)
{
    uint32_t index = tra_map_get(ids, id);
    return index == TRA_NONE ? NULL : (char *)items + index * item_size;
}

/* The definition with this id, or NULL. */
#define TRA_OTF2_FIND(table, id)                                                                   \
    ((__typeof__((table).items))tra_otf2_find((table).items, sizeof *(table).items, &(table).ids,  \
                                              id))

typedef struct tra_otf2_node {
    OTF2_StringRef name, class_name;
    OTF2_SystemTreeNodeRef parent;
} tra_otf2_node;

typedef struct tra_otf2_group {
    OTF2_StringRef name;
    OTF2_SystemTreeNodeRef node;
    OTF2_LocationGroupRef creator;
    int64_t device, rank; /* or TRA_NULL_INT */
} tra_otf2_group;

typedef struct tra_otf2_location {
    OTF2_LocationRef id;
    OTF2_StringRef name;
    OTF2_LocationGroupRef group;
    bool is_accelerator;
    bool declares_events; /* how many it declares is often wrong */
    int64_t device;       /* or TRA_NULL_INT */
} tra_otf2_location;

typedef struct tra_otf2_region {
    OTF2_StringRef name, canonical_name, file;
    uint32_t line;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
} tra_otf2_region;

typedef struct tra_otf2_source_line {
    OTF2_StringRef file;
    uint32_t line;
} tra_otf2_source_line;

typedef struct tra_otf2_member {
    OTF2_StringRef name, unit;
    OTF2_MetricMode mode;
    OTF2_Base base;
    int64_t exponent;
} tra_otf2_member;

/* A class of metrics, or an instance of a class that describes some scope. */
typedef struct tra_otf2_metric {
    size_t first_member, member_count; /* a class's stretch of `class_members` */
    bool is_instance;
    bool is_strict;   /* a class that is recorded just before each Enter and Leave */
    bool has_sibling; /* its location records the same class for another scope too */
    OTF2_MetricRef class_id;
    OTF2_MetricScope scope_type;
    uint64_t scope;
} tra_otf2_metric;

/* The members of a communicator, or of one of its two sides. */
typedef struct tra_otf2_rank_list {
    size_t first; /* in `listed_ranks` */
    uint32_t count;
    bool is_self;   /* whoever uses it is its only member */
    bool is_global; /* events give world ranks, rather than places in it */
} tra_otf2_rank_list;

typedef struct tra_otf2_communicator {
    OTF2_StringRef name;
    OTF2_GroupRef lists[2]; /* only an inter-communicator has the second */
} tra_otf2_communicator;

typedef struct tra_otf2_archive {
    const char *name;       /* borrowed: as the caller gave it */
    tra_buffer anchor_path; /* NUL-terminated; ends in TRA_OTF2_ANCHOR_SUFFIX */
    tra_buffer anchor_bytes;
    tra_otf2_anchor anchor;

    tra_otf2_clock clock;
    uint64_t resolution; /* as declared; 0 if it is not, like the next three */
    uint64_t offset, length, realtime;

    uint64_t sound_definitions; /* how many can be read */
    tra_pool texts;
    tra_map strings;    /* to ids in `texts` */
    tra_map attributes; /* to the strings that name them */
    tra_map contexts;   /* calling contexts, to their regions */
    tra_map hosts;      /* the nodes that share memory */
    tra_map ranks;      /* of the locations that MPI's world lists */
    TRA_OTF2_TABLE(tra_otf2_node) nodes;
    TRA_OTF2_TABLE(tra_otf2_group) groups;
    TRA_OTF2_TABLE(tra_otf2_location) locations;
    TRA_OTF2_TABLE(tra_otf2_region) regions;
    TRA_OTF2_TABLE(tra_otf2_source_line) source_lines;
    TRA_OTF2_TABLE(tra_otf2_member) members;
    TRA_OTF2_TABLE(tra_otf2_metric) metrics;
    tra_indexes class_members;
    TRA_OTF2_TABLE(tra_otf2_rank_list) rank_lists;
    TRA_OTF2_TABLE(tra_otf2_communicator) communicators;
    tra_indexes listed_ranks;
    tra_map places;     /* by list and world rank, unless the place is the rank */
    tra_map parameters; /* to the strings that name them */

    OTF2_AttributeRef category; /* the attribute called so, or undefined */
    bool is_from_rocprof;
    bool has_teams; /* of OpenMP threads */
    bool maps_ids;  /* its locations are known to need their local definitions */
} tra_otf2_archive;

/* Reads the anchor and the global definitions. Free the archive even if this fails. */
TRA_CHECKED tra_error *tra_otf2_archive_open(tra_otf2_archive *self, const tra_listing *listing);

void tra_otf2_archive_release(tra_otf2_archive *self);

/* Adds the archive's metadata. */
void tra_otf2_archive_describe(const tra_otf2_archive *self, tra_trace *trace);

/* The Unix time at which the archive's clock reads 0, or TRA_NULL_INT. */
int64_t tra_otf2_origin(const tra_otf2_archive *self);

/* Makes `path` that of a location's file, and returns it; "" when out of memory. */
const char *tra_otf2_location_path(const tra_otf2_archive *self, OTF2_LocationRef location,
                                   const char *suffix, tra_buffer *path);

/* A reader of one's own, to be closed even if this fails. Sharing one would need locks, and it
 * searches its locations one by one. */
TRA_CHECKED tra_error *tra_otf2_open_reader(const tra_otf2_archive *self, OTF2_Reader **reader);

/* For when libotf2 will not open a file that was sound a moment ago. */
TRA_NEVER_NULL tra_error *tra_otf2_open_error(const char *path);

/* Whether libotf2 failed for want of memory, rather than because of the file. */
static inline bool tra_otf2_lacks_memory(OTF2_ErrorCode code)
{
    return code == OTF2_ERROR_MEM_FAULT || code == OTF2_ERROR_MEM_ALLOC_FAILED;
}

/* NUL-terminated; absent if undefined. */
static inline tra_text tra_otf2_string(const tra_otf2_archive *self, OTF2_StringRef id)
{
    uint32_t text = tra_map_get(&self->strings, id);
    return text == TRA_NONE ? TRA_NO_TEXT : tra_pool_text(&self->texts, text);
}

/* The same, but absent if empty too. */
static inline tra_text tra_otf2_name(const tra_otf2_archive *self, OTF2_StringRef id)
{
    tra_text text = tra_otf2_string(self, id);
    return text.size ? text : TRA_NO_TEXT;
}

/* Whether a parameter's name is that by which Score-P pairs a launch with its kernel. */
static inline bool tra_otf2_is_call_site(const tra_otf2_archive *archive, OTF2_StringRef name)
{
    return tra_text_equals(tra_otf2_string(archive, name), TRA_TEXT("callsite id"));
}

#endif
