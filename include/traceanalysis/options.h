/* Options: one handle of named settings, taken by every reader, analysis and writer.
 *
 * Each call uses the options that concern it, which tra_options_list() tells, and ignores the
 * rest. The names are also the programs' flags.
 *
 * A DURATION is a number with a unit (ns, us, ms, s, min, h), or bare nanoseconds. A BOOL is 1, 0,
 * true or false. In a GLOB, `*` matches any bytes, `?` one character, and a backslash makes the
 * next one literal. Setting a repeatable option adds to it.
 */
#ifndef TRACEANALYSIS_OPTIONS_H
#define TRACEANALYSIS_OPTIONS_H

#include <traceanalysis/error.h>

TRA_BEGIN_DECLS

typedef struct tra_options tra_options;

/* Reading */

/** Threads to work on; 0 means one per core. Default 1. Results never depend on it. */
#define TRA_OPTION_THREADS "threads"
/** BOOL. Fail, rather than warn, when damage or an unusable event would lose data. */
#define TRA_OPTION_STRICT "strict"
/** GLOB, repeatable. In a folder, read only files whose name or relative path matches. */
#define TRA_OPTION_FILES "files"
/** BOOL. Make a reader hold one part at a time, to give depth, parent and the overlaps flag. */
#define TRA_OPTION_NESTING "nesting"
/** BOOL. Keep the spans' arguments in readers, loaded traces and timelines. Default true. */
#define TRA_OPTION_ARGUMENTS "arguments"
/** The deepest JSON nesting accepted. Default 1024. */
#define TRA_OPTION_MAX_DEPTH "max-depth"
/** The longest string or line accepted, in bytes. Default 64 MiB. */
#define TRA_OPTION_MAX_STRING "max-string"
/** The JSON scanner: auto (default), portable (no vector code) or off (yajl alone). */
#define TRA_OPTION_SCANNER "scanner"
/** Which run of a ninja log to read: a number from 1, last (default) or all. */
#define TRA_OPTION_RUN "run"
/** DURATION of one hardware cycle in a cycle dump, in whole nanoseconds. Default 1 ns. */
#define TRA_OPTION_CLOCK_PERIOD "clock-period"
/** GLOB, repeatable. OTF2 locations to pair as queues, whatever their declared type. */
#define TRA_OPTION_QUEUE_TRACK "queue-track"
/** GLOB, repeatable. OTF2 locations to pair as stacks, whatever their declared type. */
#define TRA_OPTION_STACK_TRACK "stack-track"
/** BOOL. Replace libotf2's process-wide error callback, which prints, with a silent one. Default
 *  true. A host that uses libotf2 itself sets false on every call to keep its own. */
#define TRA_OPTION_OTF2_ERROR_HOOK "otf2-error-hook"
/** BOOL. An OTF2 span's arguments refer to the table "definitions": location.id, region.id, and
 *  enter.ID and leave.ID for the attributes of each end. Since 1.1. */
#define TRA_OPTION_OTF2_IDS "otf2-ids"

/* Filters. Nesting is worked out before they apply. */

/** GLOB, repeatable. Keep spans, and samples of metrics, with a matching name. */
#define TRA_OPTION_NAME "name"
/** GLOB, repeatable. Leave out spans, and samples of metrics, with a matching name. Since 1.1. */
#define TRA_OPTION_EXCLUDE "exclude"
/** BOOL. Keep Clang's template events, as if each of their names were given to "name". */
#define TRA_OPTION_TEMPLATES "templates"
/** region, marker, kernel, copy, command or summary; repeatable. Default: all but summary. */
#define TRA_OPTION_KIND "kind"
/** GLOB, repeatable. Keep spans with a matching category. */
#define TRA_OPTION_CATEGORY "category"
/** GLOB, repeatable. Keep spans on tracks with a matching name. */
#define TRA_OPTION_TRACK "track"
/** GLOB, repeatable. Keep spans of processes with a matching name. Since 1.1. */
#define TRA_OPTION_PROCESS "process"
/** Numbers, comma-separated and repeatable. Keep spans of these ranks. Since 1.1. */
#define TRA_OPTION_RANK "rank"
/** ARG=GLOB, repeatable. Keep spans whose argument matches as text: any of the globs given for one
 *  argument, and every argument named. Since 1.1. */
#define TRA_OPTION_WHERE "where"
/** DURATION. Keep spans at least this long. */
#define TRA_OPTION_MIN_DURATION "min-duration"
/** DURATION on the file's own clock: the start of the time window. Since 1.1 also, of each file's
 *  events: start or end, maybe with a signed DURATION (end-2s), or a share of their extent
 *  (25%). */
#define TRA_OPTION_FROM "from"
/** As "from": the end of the time window, itself excluded. */
#define TRA_OPTION_TO "to"
/** GLOB, repeatable. Narrow each file's window to the times when a span of this name is open. */
#define TRA_OPTION_WITHIN "within"
/** N, N-M or N-. Of the spans that "within" names, take only these, counting from 1 on each track
 *  in order of start. Since 1.1. */
#define TRA_OPTION_OCCURRENCES "occurrences"

/* Results */

/** The one table to produce: of a report; or of events, spans, samples or metadata, and since 1.1
 *  tracks, edges or definitions. Of a report, "digest" asks only for what its text shows. */
#define TRA_OPTION_TABLE "table"
/** Repeatable. The only columns that tra_input_list_events() makes, which saves time and memory. */
#define TRA_OPTION_COLUMN "column"
/** The most rows a table gets; 0 (default) means all. Unless it is set, a report's text shows only
 *  a few of each. */
#define TRA_OPTION_TOP "top"
/** BOOL. A reader that writes text or Markdown reads on past "top", to say how many rows it left
 *  out. Default true; "strict" also reads on. Since 1.1. */
#define TRA_OPTION_COUNT_REST "count-rest"
/** The column to order by, with or without its "_ns": numbers falling, text rising. For ranking:
 *  duration (default), start or an argument's name. */
#define TRA_OPTION_SORT "sort"
/** Keys to group by, comma-separated: name (default), detail, category, kind, track, process, file,
 *  stack; and since 1.1 rank, host, device, short_name, class, operator and arg:NAME. A comparison
 *  also takes one of unit, template, template_set, function, function_set, pass and header.
 *  Since 1.1, a build report takes directory, target, namespace or extension. An unknown key is
 *  refused by the call that groups. */
#define TRA_OPTION_BY "by"
/** BOOL. Add p50_ns, p95_ns and p99_ns to a summary. */
#define TRA_OPTION_PERCENTILES "percentiles"
/** process, track or, since 1.1, rank. Add to a summary how evenly each group is spread over
 *  them. */
#define TRA_OPTION_ACROSS "across"
/** NAME, repeatable. Add to a summary or comparison the sum of that numeric argument. Since 1.1. */
#define TRA_OPTION_SUM "sum"
/** N. Make a summary a time profile of N equal bins; 0, the default, for none. Since 1.1. */
#define TRA_OPTION_BINS "bins"
/** BOOL. Add to a summary the columns that tra_table_merge_summaries() needs. */
#define TRA_OPTION_MERGEABLE "mergeable"
/** BOOL. In place of the GPU report's tables, give what tra_input_merge_gpu_findings() takes.
 *  Since 1.1. */
#define TRA_OPTION_FINDINGS "findings"
/** The time that a comparison compares, or "across" spreads: total (default), self or outer.
 *  Since 1.1, a comparison also takes count. */
#define TRA_OPTION_MEASURE "measure"
/** A percentage, such as 5%: the growth that a comparison reports as exceeded. Since 1.1, also a
 *  time such as 2s, or a count such as 500events. Given one of each, growth must exceed both. */
#define TRA_OPTION_FAIL_ABOVE "fail-above"
/** GLOB, repeatable. Templates, sets or headers that a build report drills down into. */
#define TRA_OPTION_EXPLAIN "explain"
/** N, repeatable. The numbers of jobs on which a build report simulates the build. Since 1.1. */
#define TRA_OPTION_JOBS "jobs"
/** FILE, repeatable. The changed files whose rebuild a build report works out. Since 1.1. */
#define TRA_OPTION_TOUCH "touch"
/** DIR, repeatable. A build report lists only the files beneath these folders. Since 1.1. */
#define TRA_OPTION_PROJECT "project"
/** OLD=NEW, repeatable. Rewrites the start of paths in a summary, a build report or a comparison.
 *  Since 1.1. */
#define TRA_OPTION_PATH_MAP "path-map"

/** BOOL. Ranks on one host that have a GPU of the same number share it. By default they do not,
 *  since each may call its only visible GPU 0. Since 1.1. */
#define TRA_OPTION_SHARED_GPUS "shared-gpus"
/** NAME=GLOB, repeatable. Kernels and copies that match are of this class, whatever the built-in
 *  patterns say. Since 1.1. */
#define TRA_OPTION_CLASS "class"
/** BOOL. Tell operators apart by the shapes and types of their inputs. Since 1.1. */
#define TRA_OPTION_SHAPES "shapes"
/** GLOB, repeatable. The markers that are steps; by default ProfilerStep#*. Since 1.1. */
#define TRA_OPTION_STEP "step"
/** BOOL. In call trees and folded stacks, GPU work hangs beneath its launch. Since 1.1. */
#define TRA_OPTION_GPU_STACKS "gpu-stacks"
/** BOOL. In folded stacks, each sampled tick is 1000, shared among its stacks. Since 1.1. */
#define TRA_OPTION_SCALED "scaled"
/** BOOL. Shifts each MPI rank's clock by a constant, so that no message is received before it
 *  was sent. For the MPI report and timelines. Since 1.1. */
#define TRA_OPTION_ALIGN "align"

/* Correlation */

/** NAME, NAME:counter, NAME:gauge or NAME:cumulative; repeatable. Default: every metric. */
#define TRA_OPTION_METRIC "metric"
/** The path of a JSON object that names the "counter", "stretch" and "freq" metrics. */
#define TRA_OPTION_PLOTS "plots"
/** DURATION, maybe negative, added to the time of every sample. */
#define TRA_OPTION_SKEW "skew"
/** GPU=DEVICE, comma-separated and repeatable: which sampled device each GPU is. */
#define TRA_OPTION_DEVICE_MAP "device-map"
/** time (default) weighs a gauge by how long it held; samples counts each row once. */
#define TRA_OPTION_WEIGHTING "weighting"

/* Output */

/** How tables are written: text (default), csv or json; since 1.1, markdown or html. */
#define TRA_OPTION_FORMAT "format"
/** The columns of a terminal that text must fit; 0 (default) shortens nothing. */
#define TRA_OPTION_WIDTH "width"
/** perfetto, chrome, html or folded. Default: by the output's extension. */
#define TRA_OPTION_TIMELINE "timeline"
/** BOOL. Keep link and archive steps in a compile timeline. */
#define TRA_OPTION_INCLUDE_LINKING "include-linking"

/** Told how far the work has come, in bytes of input; `total` is 0 when unknown. Returns non-zero
 *  to cancel. It runs on the thread that called the library, a few times a second. */
typedef int32_t (*tra_progress_fn)(void *context, int64_t done, int64_t total);

/** Makes options that hold the defaults. The caller frees them. */
TRA_API tra_error *tra_options_new(tra_options **options);

/** Sets the option `name` from text, which is copied. An unknown name or a bad value is an error
 *  that leaves the options as they were. */
TRA_API tra_error *tra_options_set(tra_options *options, const char *name, const char *value);

/** Sets a number, BOOL or DURATION (in nanoseconds). */
TRA_API tra_error *tra_options_set_int(tra_options *options, const char *name, int64_t value);

/** Sets the progress callback, or clears it with NULL. `context` must outlive the calls and
 *  readers that use these options. */
TRA_API tra_error *tra_options_set_progress(tra_options *options, tra_progress_fn callback,
                                            void *context);

TRA_API void tra_options_free(tra_options *options);

TRA_END_DECLS

#endif
