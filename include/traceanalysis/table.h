/* Tables: the result of every analysis. Immutable, with named, typed, nullable columns.
 *
 * Later releases may add columns anywhere, so look them up by name.
 */
#ifndef TRACEANALYSIS_TABLE_H
#define TRACEANALYSIS_TABLE_H

#include <traceanalysis/options.h>

#include <stdio.h>

TRA_BEGIN_DECLS

typedef struct tra_table tra_table;

TRA_API int64_t tra_table_row_count(const tra_table *table);

TRA_API int32_t tra_table_column_count(const tra_table *table);

/** The column's name, which lives with the table; NULL if there is no such column. */
TRA_API const char *tra_table_column_name(const tra_table *table, int32_t column);

/** TRA_TYPE_INT, TRA_TYPE_REAL or TRA_TYPE_TEXT; TRA_TYPE_NULL if there is no such column. */
TRA_API int32_t tra_table_column_type(const tra_table *table, int32_t column);

/** The index of the column called `name` in this table, or -1. Since 1.1. */
TRA_API int32_t tra_table_column_index(const tra_table *table, const char *name);

/** Reads a cell of an integer column. A null reads as TRA_NULL_INT. */
TRA_API tra_error *tra_table_get_int(const tra_table *table, int64_t row, const char *column,
                                     int64_t *value);

/** Reads a cell of a real or integer column. A null reads as NaN. */
TRA_API tra_error *tra_table_get_real(const tra_table *table, int64_t row, const char *column,
                                      double *value);

/** Reads a cell of a text column: the trace's own bytes, NUL-terminated, living with the table.
 *  A null reads as NULL. `size` may be NULL; it tells of text that holds a NUL itself. */
TRA_API tra_error *tra_table_get_text(const tra_table *table, int64_t row, const char *column,
                                      const char **text, size_t *size);

/** Copies `row_count` cells of an integer column, from row `first_row` on, into the caller's array.
 *  A null reads as TRA_NULL_INT. A failure, such as rows past the end, leaves the array as it was.
 *  It may be NULL if `row_count` is 0. Since 1.1. */
TRA_API tra_error *tra_table_read_ints(const tra_table *table, int32_t column, int64_t first_row,
                                       int64_t row_count, int64_t *values);

/** The same for a real or integer column. A null reads as NaN. Since 1.1. */
TRA_API tra_error *tra_table_read_reals(const tra_table *table, int32_t column, int64_t first_row,
                                        int64_t row_count, double *values);

/** The same for a text column, each cell as tra_table_get_text() gives it. `sizes` is a second
 *  array, or NULL. Since 1.1. */
TRA_API tra_error *tra_table_read_texts(const tra_table *table, int32_t column, int64_t first_row,
                                        int64_t row_count, const char **texts, size_t *sizes);

/** Writes the table to `stream` and flushes it. Options: format, width, top. */
TRA_API tra_error *tra_table_write(const tra_table *table, const tra_options *options,
                                   FILE *stream);

/** As tra_table_write(), into UTF-8 text that the caller frees with tra_text_free(). */
TRA_API tra_error *tra_table_render(const tra_table *table, const tra_options *options,
                                    char **text);

/** As tra_table_write(), to a file that appears whole or not at all, and may not be one that the
 *  table was made from. Unless the "format" option is set, the extension chooses it, as in
 *  tra_table_format_of_path(). A further .gz compresses the file. Since 1.1. */
TRA_API tra_error *tra_table_save(const tra_table *table, const tra_options *options,
                                  const char *path);

/** Gives the value of the "format" option that a path's extension stands for: .txt, .csv, .json,
 *  .md or .html, with or without a further .gz. Any other is TRA_ERROR_ARGUMENT. The text is
 *  static. Since 1.1. */
TRA_API tra_error *tra_table_format_of_path(const char *path, const char **format);

/** Gives a cell as people read it, such as "1.25 ms", in UTF-8 that the caller frees with
 *  tra_text_free(). Later releases may word it otherwise. Since 1.1. */
TRA_API tra_error *tra_table_format_cell(const tra_table *table, int64_t row, const char *column,
                                         char **text);

/** Copies `row_count` rows, which must all exist: `first_row`, `first_row + step` and so on. `step`
 *  may be negative, but not 0. The slice has the `column_count` named columns, in that order, or
 *  all of them if `columns` is NULL. The caller frees it, before or after the table. Since 1.1. */
TRA_API tra_error *tra_table_slice(const tra_table *table, const char *const *columns,
                                   size_t column_count, int64_t first_row, int64_t step,
                                   int64_t row_count, tra_table **slice);

/** Gives the table as `size` bytes, which may hold NULs, for tra_table_unpack() of this or a later
 *  release. The caller frees them with tra_text_free(). Since 1.1. */
TRA_API tra_error *tra_table_pack(const tra_table *table, char **bytes, size_t *size);

/** Makes the table that tra_table_pack() was given, which the caller frees. It does not need the
 *  bytes afterwards. Since 1.1. */
TRA_API tra_error *tra_table_unpack(const char *bytes, size_t size, tra_table **table);

/** Lists the options that any of `calls` takes, or with NULL every option. `calls` is
 *  comma-separated: load, events, reader, rank, summary, merge, compare, build, gpu, mpi,
 *  correlate, timeline, compile_timeline, write. For one call, the choices of the option "table"
 *  are the tables that it can make. The caller frees the table. Since 1.1. Its columns are:
 *    name, help
 *    group        options (the call's own), output, filters or reading
 *    type         number, duration, bool, percentage, choice, text, pair (A=B) or list (A,B)
 *    repeats      1 if setting it again adds to it
 *    placeholder  what stands for the value in a program's help; null for a switch
 *    choices      the values that these calls take, joined by ", "; null if they are open
 *    listed       0 if a program for these calls would have no use for it */
TRA_API tra_error *tra_options_list(const char *calls, tra_table **table);

TRA_API void tra_table_free(tra_table *table);

TRA_END_DECLS

#endif
