/* Readers: pull an input's events one at a time, or a batch at a time as tables.
 *
 * By default a reader keeps flat memory and yields spans as they complete. With the "nesting" or
 * "track" option it holds one part, and yields each track's spans in order of their start. The
 * "table" option narrows it to one table of tra_input_list_events(), and "top" ends it early.
 *
 * A track keeps one name throughout. Since Chrome JSON may name it last, a large file of that
 * format is read twice. A pipe cannot be, so its tracks keep the names that they had at their first
 * event.
 */
#ifndef TRACEANALYSIS_READER_H
#define TRACEANALYSIS_READER_H

#include <traceanalysis/input.h>

TRA_BEGIN_DECLS

typedef struct tra_reader tra_reader;

/** Opens a reader, which the caller frees. It does not need `input` afterwards. */
TRA_API tra_error *tra_reader_open(tra_input *input, const tra_options *options,
                                   tra_reader **reader);

/** Gives the next span or sample, or NULL at the end. The event is the reader's, and lives until
 *  the next call on it. After a failure the reader can only be freed or asked for diagnostics. */
TRA_API tra_error *tra_reader_next_event(tra_reader *reader, const tra_event **event);

/** Gives the next rows of the "table" option (default spans), or NULL at the end. The caller
 *  frees the table, which may outlive the reader. */
TRA_API tra_error *tra_reader_next_table(tra_reader *reader, tra_table **table);

/** Writes all remaining rows to `stream` as one table, by the options format, width and count-rest
 * that the reader was opened with. CSV and JSON are written batch by batch. */
TRA_API tra_error *tra_reader_write(tra_reader *reader, FILE *stream);

/** As tra_reader_write(), to a file: see tra_table_save(). Since 1.1. */
TRA_API tra_error *tra_reader_save(tra_reader *reader, const char *path);

/** Lists the tracks of the parts that have been read to their end, with their final names. Columns:
 *  track_id, track, type, process, rank, host, device, pid, tid, file. The caller frees the table,
 *  which may outlive the reader. Since 1.1. */
TRA_API tra_error *tra_reader_list_tracks(const tra_reader *reader, tra_table **tracks);

/** As tra_input_list_diagnostics(), for what this reader has read so far. */
TRA_API tra_error *tra_reader_list_diagnostics(const tra_reader *reader, tra_table **diagnostics);

TRA_API void tra_reader_free(tra_reader *reader);

TRA_END_DECLS

#endif
