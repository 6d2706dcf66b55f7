/* What the two families have in common: how one is described, and the decoding of a part. */
#ifndef TRA_FORMATS_ROCPD_DECODER_H
#define TRA_FORMATS_ROCPD_DECODER_H

#include "base/map.h"
#include "formats/gpu_words.h"
#include "formats/sqlite/index.h"
#include "model/arguments.h"

enum {
    ROCPD_MOST_INDEXES = 20,
    ROCPD_MOST_TABLES = 4,
    ROCPD_PREDICTED_SERIES = 64,
    /* Every family's first two indexes are (id, string) and (id, tag, value). */
    ROCPD_STRINGS = 0,
    ROCPD_METADATA = 1,
};

/* The meaning of a part's `key`. */
enum {
    ROCPD_KEY_RUN,
    ROCPD_KEY_CONTENT, /* or -1 for the file's metadata */
    ROCPD_KEY_FIRST_ROW,
    ROCPD_KEY_END_ROW,
};

typedef struct rocpd_decoder rocpd_decoder;

/* A table of events. Its visitor's context is the decoder. */
typedef struct rocpd_table {
    tra_db_query query;
    tra_db_visitor visit;
} rocpd_table;

/* What one part holds: the tables that share tracks. */
typedef struct rocpd_content {
    const char *label;
    uint32_t kinds; /* a bit per tra_kind, samples included */
    bool can_slice; /* it has one table, of queues or samples */
    const rocpd_table *tables[ROCPD_MOST_TABLES + 1];
} rocpd_content;

typedef struct rocpd_family {
    const char *name;
    const char *const *expected_tables, *const *optional_tables; /* each ends with NULL */
    const rocpd_content *const *contents;                        /* ends with NULL */
    const tra_db_query *indexes;
    /* Optional. Refuses a schema that cannot be read. */
    tra_error *(*check)(tra_db_connection *connection, const char *suffix);
    /* Optional. Adds what the metadata table does not say. */
    void (*describe)(rocpd_decoder *self);
} rocpd_family;

/* One set of tables. A merged database has several, whose ids repeat. */
typedef struct rocpd_run {
    const char *suffix;
    tra_db_index *indexes[ROCPD_MOST_INDEXES]; /* loaded on first use */
} rocpd_run;

/* What the parts of a file share. */
typedef struct rocpd_file {
    tra_db *database;
    const rocpd_family *family;
    tra_pool suffixes;
    TRA_VECTOR(rocpd_run) runs;
    pthread_mutex_t lock; /* guards the runs' indexes */
} rocpd_file;

typedef struct rocpd_counter {
    double sum;
    bool is_used;
} rocpd_counter;

/* Failures are kept in `error` or the trace, and end the part after the current batch. */
struct rocpd_decoder {
    tra_decoding *decoding;
    tra_trace *trace;
    rocpd_file *file;
    rocpd_run *run;
    const rocpd_table *const *table; /* the one being read; points at NULL after the last */
    tra_db_connection *connection;
    tra_db_rows rows;
    tra_error *error;
    const tra_db_index *indexes[ROCPD_MOST_INDEXES];

    tra_map names;                                               /* by string id */
    tra_map memo;                                                /* the visitor's own */
    tra_map has_one_agent;                                       /* by stream */
    uint32_t latest_series, next_series[ROCPD_PREDICTED_SERIES]; /* what last followed each */
    tra_buffer text, arguments;
    TRA_VECTOR(rocpd_counter) counters; /* per name; or for samples, per series plus 1 */
    tra_indexes counters_used;
};

tra_error *tra_rocpd_open(tra_decoding *decoding, void **decoder);
tra_error *tra_rocpd_step(void *decoder);
void tra_rocpd_close(void *decoder);

/* One of the family's indexes; empty if its table is absent or loading fails. */
const tra_db_index *tra_rocpd_index(rocpd_decoder *self, int which);

static inline const int64_t *tra_rocpd_find(rocpd_decoder *self, int which, int64_t key)
{
    return tra_db_index_find(tra_rocpd_index(self, which), key);
}

/* A text column of the row with this key; absent if there is none. */
tra_text tra_rocpd_find_text(rocpd_decoder *self, int which, int64_t key, size_t column);

/* A string from an index of (id, string). An id that leads nowhere gives a warning. */
tra_text tra_rocpd_string(rocpd_decoder *self, int which, int64_t id);

/* A string of ROCPD_STRINGS among the trace's names; 0 if it is empty or missing. */
uint32_t tra_rocpd_name(rocpd_decoder *self, int64_t id);

/* Interns a formatted name. */
uint32_t tra_rocpd_format_name(rocpd_decoder *self, const char *format, ...) TRA_PRINTF(2, 3);

/* The integer that the metadata table gives for `tag`, or TRA_NULL_INT. */
int64_t tra_rocpd_setting(rocpd_decoder *self, const char *tag);

void tra_rocpd_remember(rocpd_decoder *self, int64_t key, uint32_t value);

/* A track's key, from up to three numbers that tell it from the others of its table. */
typedef struct rocpd_track_key {
    int64_t run, content, numbers[3];
} rocpd_track_key;

static inline rocpd_track_key tra_rocpd_track_key(const rocpd_decoder *self, int64_t first,
                                                  int64_t second, int64_t third)
{
    const int64_t *part = self->decoding->part->key;
    return (rocpd_track_key){part[ROCPD_KEY_RUN], part[ROCPD_KEY_CONTENT], {first, second, third}};
}

/* Skips the current row, with a warning that the row `has` something. */
#define ROCPD_SKIP(decoder, has)                                                                   \
    tra_warn((decoder)->decoding->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT,                           \
             tra_in_file((decoder)->decoding->file->name), "skipped row %lld of %s, which " has,   \
             (long long)(decoder)->rows.last_id, (decoder)->rows.query->table)

/* Warns that the current row refers to an id that an index lacks. */
void tra_rocpd_warn_of_dangling(rocpd_decoder *self, int which, int64_t id);

/* False, with a warning, if these cannot be the times of a sample. */
bool tra_rocpd_check_times(rocpd_decoder *self, int64_t start, int64_t end);

/* Reads a span's times from two cells; false, with a warning, if they are unusable. */
bool tra_rocpd_read_times(rocpd_decoder *self, sqlite3_value **cells, tra_span *span);

static inline bool tra_rocpd_wants(const rocpd_decoder *self, enum tra_want want)
{
    return tra_wants(self->decoding, want);
}

/* Adds to a hardware counter of the next span; it has a row per hardware instance. */
void tra_rocpd_count(rocpd_decoder *self, uint32_t name, double value);

/* Adds the "direction" that the name of a copy tells, if it does. */
bool tra_rocpd_add_direction(rocpd_decoder *self, tra_text name);

/* Adds the span, with the arguments and counters gathered since the last. */
void tra_rocpd_push_span(rocpd_decoder *self, tra_span *span, int64_t link);

#endif
