/* The options handle. traceanalysis/options.h says what each setting means. */
#ifndef TRA_MODEL_OPTIONS_H
#define TRA_MODEL_OPTIONS_H

#include "base/error.h"
#include "base/pool.h"

#include <traceanalysis/options.h>

enum tra_scanner {
    TRA_SCANNER_AUTO,
    TRA_SCANNER_PORTABLE,
    TRA_SCANNER_OFF
};

enum tra_table_format {
    TRA_FORMAT_TEXT,
    TRA_FORMAT_CSV,
    TRA_FORMAT_JSON
};

enum tra_timeline_format {
    TRA_TIMELINE_BY_EXTENSION,
    TRA_TIMELINE_PERFETTO,
    TRA_TIMELINE_CHROME,
    TRA_TIMELINE_HTML,
    TRA_TIMELINE_FOLDED
};

enum tra_weighting {
    TRA_WEIGHT_BY_TIME,
    TRA_WEIGHT_BY_SAMPLES
};

enum tra_across {
    TRA_ACROSS_NOTHING,
    TRA_ACROSS_PROCESS,
    TRA_ACROSS_TRACK
};

enum {
    TRA_RUN_ALL = -1,
    TRA_RUN_LAST = 0
};

/* What "by" groups by. The keys from TRA_BY_UNIT on are the build report's. */
typedef enum tra_key {
    TRA_BY_NAME,
    TRA_BY_DETAIL,
    TRA_BY_CATEGORY,
    TRA_BY_KIND,
    TRA_BY_TRACK,
    TRA_BY_PROCESS,
    TRA_BY_FILE,
    TRA_BY_STACK,
    TRA_BY_UNIT,
    TRA_BY_TEMPLATE,
    TRA_BY_TEMPLATE_SET,
    TRA_BY_FUNCTION,
    TRA_BY_FUNCTION_SET,
    TRA_BY_PASS,
    TRA_BY_HEADER,
    TRA_KEY_COUNT
} tra_key;

typedef struct tra_keys {
    tra_key items[TRA_KEY_COUNT];
    size_t count;
} tra_keys;

typedef struct tra_device_pair {
    int64_t gpu, device;
} tra_device_pair;

struct tra_options {
    int64_t threads, max_depth, max_string, run, clock_period_ns;
    int64_t min_duration_ns, from_ns, to_ns, skew_ns, top, width;
    int scanner, format, timeline, weighting, across; /* the enumerations above */
    int measure;                                      /* 0 total, 1 self, 2 outer */
    bool strict, nesting, arguments, otf2_error_hook, templates;
    bool percentiles, mergeable, include_linking;
    uint32_t kinds;    /* a bit per tra_kind; 0 if not set: see tra_options_kinds() */
    double fail_above; /* a fraction; negative if not set */
    tra_keys by;
    char *table, *sort, *plots; /* or NULL */
    tra_pool files, queue_tracks, stack_tracks, names, categories, tracks, within, explain;
    tra_pool columns;
    tra_pool metrics; /* as given, with any ":mode" */
    TRA_VECTOR(tra_device_pair) device_map;
    tra_progress_fn progress;
    void *progress_context;
};

/* `options`, or the defaults for NULL. */
const tra_options *tra_options_or_defaults(const tra_options *options);

/* A deep copy of `from`, which may be NULL. Release `copy` even after a failure. */
TRA_CHECKED tra_error *tra_options_copy(tra_options *copy, const tra_options *from);

/* Frees what the options hold, but not the structure. */
void tra_options_release(tra_options *options);

/* Whether any filter or window is set. */
bool tra_options_have_filters(const tra_options *options);

/* Puts every filter and the window back to its default. */
void tra_options_clear_filters(tra_options *options);

/* The kinds of span to keep, a bit each. */
uint32_t tra_options_kinds(const tra_options *options);

/* Whether the table `name` is to be produced: no table was chosen, or that one. */
bool tra_options_want_table(const tra_options *options, const char *name);

/* Whether the table chosen is a report's digest. */
bool tra_options_want_digest(const tra_options *options);

/* Refuses a chosen table that is not among `names`, which end with NULL. */
TRA_CHECKED tra_error *tra_options_check_table(const tra_options *options,
                                               const char *const *names);

const char *tra_key_name(tra_key key);

#endif
