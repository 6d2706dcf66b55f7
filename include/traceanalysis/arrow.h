/* Export through Apache Arrow's C data and stream interfaces, which need no Arrow library.
 *
 * Integers become int64 and reals float64, both without a copy. Text becomes a dictionary of
 * int32 indexes into large_utf8 values, each used and distinct; invalid UTF-8 turns into U+FFFD.
 * Every column is nullable. What is exported stays valid until its `release` is called, on any
 * thread, whatever was freed meanwhile. After a failure, the stream's `release` is NULL.
 */
#ifndef TRACEANALYSIS_ARROW_H
#define TRACEANALYSIS_ARROW_H

#include <traceanalysis/reader.h>

TRA_BEGIN_DECLS

/* Arrow fixes these layouts and their guards, so that any number of headers may declare them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

/** Exports a table as a stream of one batch, or of none if it has no rows. */
TRA_API tra_error *tra_table_export_arrow(const tra_table *table, struct ArrowArrayStream *stream);

/** Called by a stream's get_next, on the consumer's thread, after each batch is read, and a last
 *  time with `at_end` 1 once the reader has ended or failed. It may list the reader's diagnostics.
 *  Returns non-zero to make the stream fail with ECANCELED. */
typedef int32_t (*tra_batch_fn)(void *context, int32_t at_end);

/** Exports what tra_reader_next_table() would give, batch by batch. The stream shares the reader,
 *  which the caller may free at any time, but must not otherwise use while it is exported. What
 *  the reader reads must outlive the stream. `on_batch` may be NULL. A failure to read reaches the
 *  consumer as an errno value and a message. */
TRA_API tra_error *tra_reader_export_arrow(tra_reader *reader, tra_batch_fn on_batch, void *context,
                                           struct ArrowArrayStream *stream);

/** 1 from the export of a reader that the caller has not freed until its stream is released;
 *  otherwise 0. The stream may be in use on another thread. */
TRA_API int32_t tra_reader_is_exported(const tra_reader *reader);

/** Waits for the batch being read, if any, and makes the stream fail with ECANCELED instead of
 *  reading another. `on_batch`, which must not call this, is never called again, and the reader is
 *  the caller's to use. The stream may be in use on another thread, and still needs releasing. */
TRA_API void tra_reader_cancel_export(tra_reader *reader);

/** For bindings without compiled code: moves `stream` into a new Python capsule, as
 *  `__arrow_c_stream__` returns it, and gives the caller that `PyObject *` reference. The caller
 *  holds the GIL. A failure releases the stream; outside Python it is TRA_ERROR_UNSUPPORTED. */
TRA_API tra_error *tra_arrow_make_capsule(struct ArrowArrayStream *stream, void **capsule);

TRA_END_DECLS

#endif
