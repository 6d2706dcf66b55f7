/* The graph that a build folder holds beside its log and its traces.
 *
 * An input has one if its paths name exactly one folder or .ninja_log, or exactly one that a build
 * ran in. It is read from build.ninja and .ninja_deps; or failing those, from
 * compile_commands.json and .d files.
 */
#ifndef TRA_LINK_BUILD_FOLDER_H
#define TRA_LINK_BUILD_FOLDER_H

#include "formats/graph/graph.h"
#include "link/join.h"
#include "read/job.h"

/* Zero it to start. */
typedef struct tra_build_folder {
    tra_graph graph;              /* empty if there is none */
    bool has_manifest;            /* so the graph has every command, and not just the compiles */
    bool is_ambiguous;            /* the input has several builds */
    bool has_several_directories; /* in which compiles ran */
    tra_buffer path;              /* as it was given */
    char *root;                   /* the same, absolute; NULL if the input has no build folder */
    tra_buffer manifest, moved_log;
    tra_join objects;    /* gives steps */
    tra_pool base_names; /* of objects without their extension, if traces are put elsewhere */
    /* The compiles whose objects have one such name, as a list of steps plus 1. */
    tra_indexes last_namesakes;    /* per name */
    tra_indexes earlier_namesakes; /* per step */
    tra_buffer scratch, joined;
} tra_build_folder;

/* Reads ninja's graph, if there is one; without `wants_recorded`, not the inputs that it recorded.
 * Close the folder even if this fails. */
TRA_CHECKED tra_error *tra_build_folder_open(tra_build_folder *folder, const tra_job *job,
                                             bool wants_recorded, tra_diagnostics *diagnostics);

/* Finds the job's files, with the log wherever the graph puts it. If ninja had no graph, it then
 * reads what make left of one. */
TRA_CHECKED tra_error *tra_build_folder_find_files(tra_build_folder *folder, tra_job *job);

/* Whether opening would find a build.ninja. */
bool tra_job_has_manifest(const tra_job *job);

/* For each of the job's files, the step that wrote it as its trace, or TRA_NONE; and whether it is
 * left over from an object that the build no longer has. Both have room for every file; the second
 * may be NULL. */
TRA_CHECKED tra_error *tra_build_folder_match(tra_build_folder *folder, const tra_job *job,
                                              uint32_t *steps, bool *is_left_over);

typedef struct tra_moved_trace {
    uint32_t step;       /* or TRA_NONE */
    bool is_overwritten; /* several compiles write a trace of its name */
} tra_moved_trace;

/* For a trace that the above gave no step. Under -ftime-trace=DIR it has only the base name of its
 * object, so its normalized source, if known, must agree too. Threads may call this at once. */
tra_moved_trace tra_build_folder_match_moved(const tra_build_folder *folder, tra_text trace_path,
                                             tra_text source);

void tra_build_folder_close(tra_build_folder *folder);

#endif
