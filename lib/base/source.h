/* Byte sources: a file, memory, a descriptor or a callback, read as a stream that undoes gzip. */
#ifndef TRA_BASE_SOURCE_H
#define TRA_BASE_SOURCE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/file_status.h"
#include "base/view.h"

#include <traceanalysis/input.h>

#include <stdatomic.h>
#include <sys/stat.h>

typedef enum tra_source_type {
    TRA_SOURCE_PATH,
    TRA_SOURCE_MEMORY,
    TRA_SOURCE_SEEKABLE, /* a descriptor that can be read again */
    TRA_SOURCE_PIPE,     /* a descriptor or a callback that cannot */
} tra_source_type;

/* Reference-counted, since readers outlive the input that named the source. */
typedef struct tra_source {
    atomic_size_t references;
    tra_source_type type;
    int64_t size;      /* as stored; 0 if unknown */
    tra_text memory;   /* TRA_SOURCE_MEMORY */
    int descriptor;    /* TRA_SOURCE_SEEKABLE and _PIPE */
    int64_t start;     /* TRA_SOURCE_SEEKABLE */
    tra_buffer peeked; /* the first bytes of a pipe */
    tra_text head;     /* those of a file, prepared for its next peek */
    struct {
        tra_read_fn read; /* if set, a pipe has no descriptor */
        void *context;
        int failure; /* an errno value */
        bool has_ended;
    } callback;
    tra_file_identity identity; /* zeroed if it is no regular file */
    bool owns_descriptor, has_peeked, is_drained;
    char name[]; /* for messages; also the path of a TRA_SOURCE_PATH */
} tra_source;

/* `status` is that of the regular file at `path`. NULL when out of memory, like the next two. */
tra_source *tra_source_from_file(const char *path, const tra_file_status *status);
tra_source *tra_source_from_memory(const char *name, tra_text memory);
tra_source *tra_source_from_callback(const char *name, tra_read_fn callback, void *context);

/* An owned descriptor is closed with the source, or at once on failure. */
TRA_CHECKED tra_error *tra_source_from_descriptor(const char *name, int descriptor, bool owned,
                                                  tra_source **source);

tra_source *tra_source_share(tra_source *source);
void tra_source_release(tra_source *source);

/* False for memory or a callback, and with errno set if the system cannot tell. */
bool tra_source_status(const tra_source *source, struct stat *status);

/* Reads the first bytes of a TRA_SOURCE_PATH into `room`, which must last until the next peek. It
 * is meant for an isolated thread (base/workers.h), since a file of unknown format may be a
 * database that the host is using. */
void tra_source_prepare_peek(tra_source *source, char *room, size_t capacity);

/* Reads the first bytes, decompressed, without using up a pipe. Fewer only if it is shorter. */
TRA_CHECKED tra_error *tra_source_peek(tra_source *source, char *into, size_t capacity,
                                       size_t *size, bool *is_gzip);

/* Moves a pipe's bytes into an unnamed temporary file, so that they can be read many times. */
TRA_CHECKED tra_error *tra_source_keep(tra_source *source);

/* Opens the decompressed bytes for reading at any offset. A pipe must have been kept. */
TRA_CHECKED tra_error *tra_source_open_view(tra_source *source, bool is_gzip, tra_view *view);

typedef struct tra_stream tra_stream;

TRA_CHECKED tra_error *tra_stream_open(tra_source *source, tra_stream **stream);

/* Reads up to `capacity` bytes; `size` is 0 only at the end. Broken gzip data ends the stream. */
TRA_CHECKED tra_error *tra_stream_read(tra_stream *stream, char *into, size_t capacity,
                                       size_t *size);

/* Known after the first read. */
bool tra_stream_is_gzip(const tra_stream *stream);

/* For a stream that is neither gzip nor a pipe. It does not move, so threads may call it at once.
 */
TRA_CHECKED tra_error *tra_stream_read_at(const tra_stream *stream, int64_t offset, char *into,
                                          size_t capacity, size_t *size);

/* After the end: what was wrong with the compression, or NULL. */
const char *tra_stream_damage(const tra_stream *stream);

/* How many stored bytes have been read. */
int64_t tra_stream_position(const tra_stream *stream);

void tra_stream_close(tra_stream *stream);

#endif
