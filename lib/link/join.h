/* Matching a compiler's trace, by its path, to the build command that wrote it.
 *
 *     tra_join join = {0};
 *     tra_join_set_log(&join, log_path);
 *     for (each command, oldest run first)
 *         tra_join_add_command(&join, trace, span, index);
 *     index = tra_join_find(&join, trace_path);
 *     ...check tra_join_failed(&join), then tra_join_release(&join)
 *
 * a.cpp.json belongs to a.cpp.o; k-hip-amdgcn-amd-amdhsa-gfx90a.json to k.hip.o or k.o; and lld's
 * app.time-trace to app. One join serves one log, on one thread.
 */
#ifndef TRA_LINK_JOIN_H
#define TRA_LINK_JOIN_H

#include "model/trace.h"

typedef struct tra_join_entry {
    uint32_t value;
    uint32_t rank; /* how good a claim it has to the key; 0 for none */
} tra_join_entry;

typedef struct tra_join {
    tra_pool keys;
    /* Per key: the command whose output is the key, the key plus an extension, or the object of a
     * source with that stem. */
    TRA_VECTOR(tra_join_entry) outputs, objects, sources;
    tra_buffer folder; /* of the log */
    bool has_folder, failed;
    tra_buffer scratch;
} tra_join;

/* Optional. A trace beneath a .ninja_log's folder then matches only by its whole path from there.
 */
void tra_join_set_log(tra_join *join, tra_text log_path);

/* Adds a command's outputs: all of them if the trace kept arguments, or else its name. `value` is
 * the caller's, and not TRA_NONE. Of two commands with one output, the later added wins. */
void tra_join_add_command(tra_join *join, const tra_trace *trace, const tra_span *command,
                          uint32_t value);

/* Adds one object file, or anything named like it but for the last extension. */
void tra_join_add_object(tra_join *join, tra_text path, uint32_t value);

/* The value of the output that matches the longest ending of the trace's path, or TRA_NONE. */
uint32_t tra_join_find(tra_join *join, tra_text trace_path);

/* For the path of a HIP or CUDA device trace, its architecture, such as gfx90a; otherwise absent
 * text. `source`, which may be NULL, gets the path up to the end of the source's stem. */
tra_text tra_join_architecture(tra_text trace_path, tra_text *source);

/* Whether memory ran out at some point. */
bool tra_join_failed(const tra_join *join);

void tra_join_release(tra_join *join);

#endif
