/* The options handle, and the description of each option. The list is option_list.h. */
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
    TRA_FORMAT_JSON,
    TRA_FORMAT_MARKDOWN,
    TRA_FORMAT_HTML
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
    TRA_ACROSS_TRACK,
    TRA_ACROSS_RANK
};

enum tra_measure {
    TRA_MEASURE_TOTAL,
    TRA_MEASURE_SELF,
    TRA_MEASURE_OUTER,
    TRA_MEASURE_COUNT /* only for a comparison */
};

enum {
    TRA_RUN_ALL = -1,
    TRA_RUN_LAST = 0
};

typedef struct tra_device_pair {
    int64_t gpu, device;
} tra_device_pair;

enum tra_anchor {
    TRA_ON_CLOCK,
    TRA_FROM_START, /* of each file's events */
    TRA_FROM_END,
    TRA_SHARE_OF_EXTENT /* the value counts TRA_WHOLE_SHARE for all of it */
};

#define TRA_WHOLE_SHARE INT64_C(100000000000)

/* One end of a window. */
typedef struct tra_option_bound {
    int64_t value;
    int64_t anchor; /* a tra_anchor, wide so that there is no padding to compare */
} tra_option_bound;

/* From `first` to `last`, counting from 1. Zeroed if not set. */
typedef struct tra_option_ordinals {
    int64_t first, last;
} tra_option_ordinals;

/* Globs by the name of what they must match. */
typedef struct tra_option_conditions {
    tra_pool names;
    TRA_VECTOR(tra_pool) globs; /* per name */
} tra_option_conditions;

/* How much growth is too much. Each part is negative if it is not set. */
typedef struct tra_option_limit {
    double share;
    int64_t time, count;
} tra_option_limit;

/* clang-format off */
#define TRA_NO_LIMIT {-1, -1, -1}
/* clang-format on */

/* The field that each type of option has. options.c says how each is parsed. */
typedef int64_t tra_option_number, tra_option_duration, tra_option_period, tra_option_run;
typedef bool tra_option_boolean;
typedef int tra_option_choice;     /* an index into the row's choices: the enumerations above */
typedef uint32_t tra_option_kinds; /* a bit per tra_kind; 0 if not set: see tra_options_kinds() */
typedef char *tra_option_string;   /* or NULL */
typedef tra_pool tra_option_strings;
typedef tra_pool tra_option_prefixes; /* for tra_path_map() */
typedef tra_pool tra_option_numbers;  /* keyed by TRA_KEY of an int64_t */
typedef tra_pool tra_option_list;     /* given comma-separated, and in that order */
typedef TRA_VECTOR(tra_device_pair) tra_option_device_pairs;

enum {
#define TRA_OPTION(type, field, ...) TRA_OPTION_INDEX_##field,
#include "model/option_list.h"
#undef TRA_OPTION
    TRA_OPTION_COUNT
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the list's order is that of the help */
struct tra_options {
#define TRA_OPTION(type, field, ...) tra_option_##type field;
#include "model/option_list.h"
#undef TRA_OPTION
    bool is_given[TRA_OPTION_COUNT];
    tra_progress_fn progress;
    void *progress_context;
    size_t piece_bytes; /* 0, but in tests, where it splits small JSON files and spreads their spans
                           over threads */
};

/* The public calls that take options, a bit each. analyze/option_table.c names them. */
enum tra_call {
    TRA_CALL_LOAD = 1 << 0, /* and listing parts */
    TRA_CALL_EVENTS = 1 << 1,
    TRA_CALL_READER = 1 << 2,
    TRA_CALL_RANK = 1 << 3,
    TRA_CALL_SUMMARY = 1 << 4,
    TRA_CALL_MERGE = 1 << 5,
    TRA_CALL_COMPARE = 1 << 6,
    TRA_CALL_BUILD = 1 << 7,
    TRA_CALL_GPU = 1 << 8,
    TRA_CALL_CORRELATE = 1 << 9,
    TRA_CALL_TIMELINE = 1 << 10,
    TRA_CALL_COMPILE_TIMELINE = 1 << 11,
    TRA_CALL_WRITE = 1 << 12, /* of tables and reports */
    TRA_CALL_MPI = 1 << 13,

    TRA_CALLS_ALL = INT32_MAX,
    TRA_CALLS_READING = TRA_CALLS_ALL & ~(TRA_CALL_MERGE | TRA_CALL_WRITE),
    TRA_CALLS_ON_GPUS = TRA_CALL_GPU | TRA_CALL_CORRELATE,
    TRA_CALLS_ON_BUILDS = TRA_CALL_BUILD | TRA_CALL_COMPILE_TIMELINE,
    TRA_CALLS_REPORTING = TRA_CALL_COMPARE | TRA_CALL_BUILD | TRA_CALLS_ON_GPUS | TRA_CALL_MPI,
};

enum tra_option_group {
    TRA_GROUP_ANALYSIS,
    TRA_GROUP_OUTPUT,
    TRA_GROUP_FILTERS,
    TRA_GROUP_READING
};

typedef struct tra_option tra_option;

typedef struct tra_option_type {
    const char *name;
    bool repeats; /* setting it again adds to it */
    /* Stores `value` in `field`, or fails and leaves it as it was. */
    tra_error *(*set)(const tra_option *option, void *field, const char *value);
    /* Only for a field that holds memory. */
    bool (*copy)(void *field, const void *from);
    void (*release)(void *field);
    bool (*is_set)(const void *field);
} tra_option_type;

/* How an option is described to the calls for which it means something else. */
typedef struct tra_option_wording {
    uint32_t calls;
    const char *placeholder, *help;
    const char *const *choices; /* those that the calls take, if not all */
} tra_option_wording;

struct tra_option {
    const tra_option_type *type;
    size_t offset, size; /* of its field */
    const char *name;
    enum tra_option_group group;
    uint32_t calls;
    const char *placeholder; /* NULL for a switch */
    const char *help;
    /* The calls that accept it but whose programs do not offer it, as it is of no use there. */
    uint32_t unlisted_in;
    int64_t least, most;        /* `most` 0: no limit */
    const char *const *choices; /* ends with NULL; "" holds the place of a default with no name */
    const tra_option_wording *wordings; /* ends with a zeroed one */
};

/* The option at this place in the list; NULL past the last. */
const tra_option *tra_option_at(size_t index);

/* Finds `value` among `choices`, which end with NULL, or refuses it as a value of the option
 * `name`, listing them. */
TRA_CHECKED tra_error *tra_option_choose(const char *name, const char *const *choices,
                                         tra_text value, int *index);

/* Takes the next comma-separated item off `list`; false when there is none left. */
bool tra_option_next_item(const char **list, tra_text *item);

/* `options`, or the defaults for NULL. */
const tra_options *tra_options_or_defaults(const tra_options *options);

/* A deep copy of `from`, which may be NULL. Release `copy` even after a failure. */
TRA_CHECKED tra_error *tra_options_copy(tra_options *copy, const tra_options *from);

/* The same, but the options that `is_copied` refuses get their defaults. */
TRA_CHECKED tra_error *tra_options_copy_some(tra_options *copy, const tra_options *from,
                                             bool (*is_copied)(const tra_option *option));

/* Whether the option was set, even if to its default. */
bool tra_options_given(const tra_options *options, const char *name);

/* Frees what the options hold, but not the structure. */
void tra_options_release(tra_options *options);

/* Whether any filter or window is set. */
bool tra_options_have_filters(const tra_options *options);

/* The same, but for those that only set the window. */
bool tra_options_filter_beyond_window(const tra_options *options);

static inline bool tra_options_have_relative_window(const tra_options *options)
{
    return options->from.anchor != TRA_ON_CLOCK || options->to.anchor != TRA_ON_CLOCK;
}

/* Whether each file has a window of its own, which only its events can tell. */
static inline bool tra_options_search_for_windows(const tra_options *options)
{
    return tra_pool_count(&options->within) || tra_options_have_relative_window(options);
}

/* The kinds of span to keep, a bit each. */
uint32_t tra_options_kinds(const tra_options *options);

/* Whether the table `name` is to be produced: no table was chosen, or that one. */
bool tra_options_want_table(const tra_options *options, const char *name);

/* Whether the table chosen is a report's digest. */
bool tra_options_want_digest(const tra_options *options);

/* Refuses a chosen table that is not among `names`, which end with NULL. */
TRA_CHECKED tra_error *tra_options_check_table(const tra_options *options,
                                               const char *const *names);

#endif
