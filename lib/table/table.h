/* Building and rearranging tables.
 *
 * Cells are put left to right, row by row: from a structure whose members are named as the columns
 * are (see TRA_COLUMN), or one at a time. Every call accepts the NULL table that running out of
 * memory gives, so that one check, tra_table_status(), covers them all.
 */
#ifndef TRA_TABLE_TABLE_H
#define TRA_TABLE_TABLE_H

#include "base/error.h"
#include "base/pool.h"
#include "table/chart.h"
#include "table/origin.h"

#include <traceanalysis/table.h>

#include <math.h>
#include <stdatomic.h>
#include <stddef.h>

/* A column's type, and how it is shown to people. */
typedef enum tra_style {
    TRA_AS_TEXT,
    TRA_AS_NUMBER, /* integers from here: an id or a timestamp, shown as it is */
    TRA_AS_COUNT,
    TRA_AS_DURATION,
    TRA_AS_BYTES,
    TRA_AS_REAL, /* reals from here */
    TRA_AS_REAL_DURATION,
    TRA_AS_SHARE,     /* a fraction, shown as a percentage */
    TRA_AS_BANDWIDTH, /* bytes per second */
} tra_style;

typedef enum tra_visibility {
    TRA_SHOWN,  /* in text, unless every cell is null */
    TRA_HIDDEN, /* only in CSV and JSON */
    TRA_SPARE,  /* in text, if the terminal has room */
} tra_visibility;

/* The C type of the member that a column's values come from. */
typedef enum tra_member {
    TRA_MEMBER_NONE,
    TRA_MEMBER_TEXT,   /* tra_text; null if absent */
    TRA_MEMBER_STRING, /* const char *; null if NULL */
    TRA_MEMBER_INT,    /* int64_t; null if TRA_NULL_INT */
    TRA_MEMBER_SUM,    /* tra_int128; the same, or if it does not fit */
    TRA_MEMBER_REAL,   /* double; null unless finite */
} tra_member;

typedef struct tra_column_spec {
    const char *name; /* a table keeps its own copy */
    tra_style style;
    tra_visibility visibility;
    tra_member member;
    size_t offset; /* of that member */
} tra_column_spec;

/* Declares a column by the member of `row` that has its name and gives its values. A member whose
 * type does not suit the style does not compile.
 *
 *     typedef struct row { tra_text name; int64_t count; } row;
 *     static const tra_column_spec columns[] = {
 *         TRA_COLUMN(row, name, TRA_AS_TEXT),
 *         TRA_COLUMN(row, count, TRA_AS_COUNT, .visibility = TRA_SPARE)};
 *     tra_table_put_row(table, &(row){.count = 1, .name = TRA_TEXT("a")});
 */
/* clang-format off */
#define TRA_COLUMN(row, field, ...) TRA_COLUMN_(row, field, __VA_ARGS__, )
#define TRA_COLUMN_(row, field, style, ...) \
    {#field, style, .member = TRA_MEMBER_OF(row, field), \
     .offset = offsetof(row, field) + \
               0 * sizeof(char[TRA_MEMBER_SUITS(TRA_MEMBER_OF(row, field), style) ? 1 : -1]), \
     __VA_ARGS__}
#define TRA_MEMBER_OF(row, field) \
    _Generic(((row *)0)->field, tra_text: TRA_MEMBER_TEXT, const char *: TRA_MEMBER_STRING, \
             int64_t: TRA_MEMBER_INT, tra_int128: TRA_MEMBER_SUM, double: TRA_MEMBER_REAL)
#define TRA_MEMBER_SUITS(member, style) \
    (((member) <= TRA_MEMBER_STRING) == ((style) == TRA_AS_TEXT) && \
     ((member) == TRA_MEMBER_REAL) == ((style) >= TRA_AS_REAL))
/* clang-format on */

typedef struct tra_column {
    tra_column_spec spec;
    union {
        void *cells;
        int64_t *integers; /* null is TRA_NULL_INT */
        double *reals;     /* null is NaN */
        uint32_t *ids;     /* in `texts`; null is 0 */
    };
    bool is_unwanted; /* it has no cells, and what is put in it is dropped */
    tra_pool texts;   /* may hold strings that no row uses */
} tra_column;

struct tra_table {
    atomic_size_t references;
    size_t row_count, row_capacity;
    size_t omitted_rows;  /* cut off by "top" */
    bool has_unread_rest; /* so those were not counted */
    size_t next_column;
    size_t overflows; /* cells left null because a sum did not fit */
    int depth_column; /* indents the column "name" to draw a tree; or -1 */
    tra_chart chart;
    tra_origin origin;
    bool failed;
    size_t column_count;
    tra_column columns[];
};

tra_table *tra_table_new(const tra_column_spec *specs, size_t count);

#define TRA_TABLE_OF(specs) tra_table_new(specs, TRA_COUNT(specs))

/* Adds a reference; tra_table_free() drops one. A shared table must not change. */
tra_table *tra_table_share(const tra_table *table);

/* Fills the next columns from `row`, up to the end of the table's row or a column that TRA_COLUMN
 * did not declare. Columns that are known only at run time, such as keys, are put before or after.
 */
void tra_table_put_row(tra_table *table, const void *row);

void tra_table_put_null(tra_table *table);
void tra_table_put_int(tra_table *table, int64_t value);
/* A sum too large for the column becomes null, and is counted in `overflows`. */
void tra_table_put_sum(tra_table *table, tra_int128 value);
/* Anything not finite becomes null. */
void tra_table_put_real(tra_table *table, double value);
/* Absent text becomes null. */
void tra_table_put_text(tra_table *table, tra_text text);
void tra_table_put_string(tra_table *table, const char *string);
void tra_table_put_pooled(tra_table *table, const tra_pool *pool, uint32_t id);
/* Copies a cell of the same type from another table. */
void tra_table_put_cell(tra_table *table, const tra_table *from, size_t row, size_t column);

/* Adds every row of a table with the same columns. */
void tra_table_append(tra_table *table, const tra_table *from);

/* Before any row: marks as unwanted each column that is not among `names`, if there are any. */
TRA_CHECKED tra_error *tra_table_want_columns(tra_table *table, const tra_pool *names);

/* After the last row: removes the unwanted columns. */
void tra_table_drop_unwanted(tra_table *table);

/* Adds rows whose cells the caller then stores straight into the columns. */
TRA_CHECKED bool tra_table_add_rows(tra_table *table, size_t count);

TRA_CHECKED tra_error *tra_table_status(const tra_table *table);

/* Gives `table` to `result` if neither `error` nor its status is an error, and frees it otherwise.
 */
TRA_CHECKED tra_error *tra_table_deliver(tra_table *table, tra_error *error, tra_table **result);

/* The index of the column, or -1. */
int tra_table_find_column(const tra_table *table, const char *name);

/* Refuses a name that is no column's, listing those that are. */
TRA_CHECKED tra_error *tra_table_check_column(const tra_table *table, const char *name);

/* The column of a cell that a caller names, refusing one that is not there. */
TRA_CHECKED tra_error *tra_table_find_cell(const tra_table *table, int64_t row, const char *column,
                                           const tra_column **found);

static inline enum tra_type tra_column_type(const tra_column *column)
{
    return column->spec.style == TRA_AS_TEXT  ? TRA_TYPE_TEXT
           : column->spec.style < TRA_AS_REAL ? TRA_TYPE_INT
                                              : TRA_TYPE_REAL;
}

static inline bool tra_column_is_duration(const tra_column *column)
{
    return column->spec.style == TRA_AS_DURATION || column->spec.style == TRA_AS_REAL_DURATION;
}

/* Whether this is the column that is indented to draw a tree. */
static inline bool tra_table_indents(const tra_table *table, const tra_column *column)
{
    return table->depth_column >= 0 && strcmp(column->spec.name, "name") == 0;
}

static inline size_t tra_column_cell_size(const tra_column *column)
{
    return column->spec.style == TRA_AS_TEXT ? sizeof *column->ids : sizeof *column->integers;
}

static inline tra_text tra_column_text(const tra_column *column, size_t row)
{
    return tra_pool_text(&column->texts, column->ids[row]);
}

static inline bool tra_column_is_null(const tra_column *column, size_t row)
{
    enum tra_type type = tra_column_type(column);
    return type == TRA_TYPE_TEXT  ? column->ids[row] == 0
           : type == TRA_TYPE_INT ? column->integers[row] == TRA_NULL_INT
                                  : isnan(column->reals[row]);
}

#endif
