/* The layout of rocprofv3's JSON, and the tables by which a process's records name things. Running
 * out of memory sets the trace's `failed`. */
#ifndef TRA_FORMATS_ROCPROF_JSON_NAMES_H
#define TRA_FORMATS_ROCPROF_JSON_NAMES_H

#include "formats/json/walker.h"
#include "formats/rocprof/records.h"

#define ROCPROF_JSON_ROOT_KEY "rocprofiler-sdk-tool"

/* The `meaning` of a section. */
typedef enum rocprof_section {
    ROCPROF_IGNORED,
    ROCPROF_PROCESS,
    /* Tables. */
    ROCPROF_METADATA,
    ROCPROF_AGENT_LIST,
    ROCPROF_COUNTER_NAMES,
    ROCPROF_KIND_NAMES,
    ROCPROF_MARKER_TEXTS,
    ROCPROF_KERNEL_RENAMES,
    ROCPROF_SYMBOLS,
    /* Records. */
    ROCPROF_COUNTER_RECORDS,
    ROCPROF_KERNEL_RECORDS,
    ROCPROF_COPY_RECORDS,
    ROCPROF_CALL_RECORDS,
    ROCPROF_MARKER_RECORDS,
    ROCPROF_ALLOCATION_RECORDS,
    ROCPROF_UNUSED_RECORDS,
} rocprof_section;

extern const tra_json_section tra_rocprof_json_layout;

typedef struct rocprof_symbol {
    uint32_t name;
    int64_t registers[3]; /* as in tra_rocprof_register_keys */
} rocprof_symbol;

extern const char *const tra_rocprof_register_keys[3];

/* Of one process. */
typedef struct rocprof_tables {
    uint32_t process; /* in the trace, or TRA_NONE before its metadata */
    tra_map gpus;     /* by an agent's handle */
    tra_map symbols;  /* by kernel id: in the names' `symbols` */
    /* These give texts, by a counter's handle, a kind, a kind and an operation, and the internal
     * and external correlation ids. */
    tra_map counters, kinds, operations, markers, renames;
    uint32_t kind_count;
    bool has_lost_kind; /* to damage, so that the numbers of later ones are unknown */
} rocprof_tables;

/* A zeroed one is empty. */
typedef struct rocprof_names {
    TRA_VECTOR(rocprof_tables) processes;
    TRA_VECTOR(rocprof_symbol) symbols;
    tra_pool texts; /* apart from the trace's names, since most are never used */
    tra_indexes imported;
} rocprof_names;

/* Takes in a record of one of the tables of this process. */
void tra_rocprof_learn(rocprof_names *names, rocprof_records *records, size_t process,
                       rocprof_section section, const tra_json_node *node);

/* An id, which is a number or an object with a "handle". */
static inline int64_t tra_rocprof_handle(const tra_json_node *node)
{
    return tra_json_int(node && node->size > 1 ? TRA_JSON_FIND(node, "handle") : node);
}

/* One of the texts, or TRA_NONE, as a name in the trace, or 0. */
static inline uint32_t tra_rocprof_name(rocprof_names *names, tra_trace *trace, uint32_t text)
{
    return text == TRA_NONE
               ? 0
               : tra_pool_import_memo(&trace->names, &names->texts, text, &names->imported);
}

void tra_rocprof_names_release(rocprof_names *names);

#endif
