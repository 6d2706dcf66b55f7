#include "base/source.h"

#include "base/descriptor.h"
#include "base/inflater.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 64 * 1024,
};

struct tra_stream {
    tra_source *source;
    int descriptor;
    int64_t position;
    bool peeks;       /* must leave a pipe as it is */
    bool is_at_size;  /* a read stopped short at the file's known size, so no other is needed */
    bool has_started; /* the compression is known */
    bool is_gzip, in_member, has_ended;
    const char *damage;
    tra_inflater *inflater;
    tra_inflating bytes;
    unsigned char *stored; /* compressed bytes on their way to the inflater */
    size_t stored_capacity;
};

static tra_source *new_source(tra_source_type type, const char *name, int64_t size)
{
    size_t name_bytes = strlen(name) + 1;
    tra_source *source = malloc(sizeof *source + name_bytes);
    if (!source)
        return NULL;
    *source = (tra_source){.references = 1, .type = type, .size = size};
    memcpy(source->name, name, name_bytes);
    return source;
}

tra_source *tra_source_from_file(const char *path, const tra_file_status *status)
{
    tra_source *source = new_source(TRA_SOURCE_PATH, path, status->size);
    if (source)
        source->identity = status->identity;
    return source;
}

tra_source *tra_source_from_memory(const char *name, tra_text memory)
{
    tra_source *source = new_source(TRA_SOURCE_MEMORY, name, (int64_t)memory.size);
    if (source)
        source->memory = memory;
    return source;
}

tra_source *tra_source_from_callback(const char *name, tra_read_fn callback, void *context)
{
    tra_source *source = new_source(TRA_SOURCE_PIPE, name, 0);
    if (source) {
        source->descriptor = -1;
        source->callback.read = callback;
        source->callback.context = context;
    }
    return source;
}

tra_error *tra_source_from_descriptor(const char *name, int descriptor, bool owned,
                                      tra_source **source)
{
    tra_file_status status = tra_descriptor_status(descriptor);
    tra_error *error = status.failure ? tra_error_system(name, "read", status.failure) : NULL;
    *source = error ? NULL : new_source(TRA_SOURCE_PIPE, name, 0);
    if (!*source) {
        if (owned)
            tra_descriptor_close(descriptor);
        return error ? error : tra_error_memory();
    }
    (*source)->descriptor = descriptor;
    (*source)->owns_descriptor = owned;
    off_t start = status.is_regular ? lseek(descriptor, 0, SEEK_CUR) : -1;
    if (start >= 0) {
        (*source)->type = TRA_SOURCE_SEEKABLE;
        (*source)->start = start;
        (*source)->size = tra_max(status.size - start, 0);
        (*source)->identity = status.identity;
    }
    return NULL;
}

tra_source *tra_source_share(tra_source *source)
{
    atomic_fetch_add(&source->references, 1);
    return source;
}

void tra_source_release(tra_source *source)
{
    if (!source || atomic_fetch_sub(&source->references, 1) != 1)
        return;
    if (source->owns_descriptor)
        tra_descriptor_close(source->descriptor);
    tra_buffer_free(&source->peeked);
    free(source);
}

bool tra_source_status(const tra_source *source, struct stat *status)
{
    if (source->type == TRA_SOURCE_MEMORY || source->callback.read)
        return false;
    return (source->type == TRA_SOURCE_PATH ? stat(source->name, status)
                                            : fstat(source->descriptor, status)) == 0;
}

static size_t copy_from(tra_text bytes, int64_t position, void *into, size_t capacity)
{
    size_t size = (size_t)tra_min(tra_max((int64_t)bytes.size - position, 0), (int64_t)capacity);
    if (size)
        memcpy(into, bytes.data + position, size);
    return size;
}

tra_error *tra_stream_read_at(const tra_stream *stream, int64_t offset, char *into, size_t capacity,
                              size_t *size)
{
    const tra_source *source = stream->source;
    if (source->type != TRA_SOURCE_MEMORY)
        return tra_descriptor_read(source->name, stream->descriptor, source->start + offset, into,
                                   capacity, size);
    *size = copy_from(source->memory, offset, into, capacity);
    return NULL;
}

static tra_error *read_pipe(tra_source *source, void *into, size_t capacity, size_t *size)
{
    if (!source->callback.read)
        return tra_descriptor_read(source->name, source->descriptor, -1, into, capacity, size);
    size_t got = *size = 0;
    if (!source->callback.has_ended) {
        int failure = source->callback.read(source->callback.context, into, capacity, &got);
        source->callback.failure = failure < 0                  ? EIO
                                   : !failure && got > capacity ? EOVERFLOW
                                                                : failure;
        source->callback.has_ended = source->callback.failure || got == 0;
    }
    if (source->callback.failure)
        return tra_error_system(source->name, "read", source->callback.failure);
    *size = got;
    return NULL;
}

static tra_error *read_stored(tra_stream *stream, void *into, size_t capacity, size_t *size)
{
    tra_source *source = stream->source;
    if (stream->is_at_size) {
        *size = 0;
    } else if (source->type != TRA_SOURCE_PIPE) {
        TRA_TRY(tra_stream_read_at(stream, stream->position, into, capacity, size));
        stream->is_at_size = *size < capacity && stream->position + (int64_t)*size == source->size;
    } else {
        *size = copy_from(tra_buffer_text(&source->peeked), stream->position, into, capacity);
        if (*size == 0 && !stream->peeks && source->peeked.size == CHUNK_BYTES)
            TRA_TRY(read_pipe(source, into, capacity, size));
    }
    stream->position += (int64_t)*size;
    return NULL;
}

static tra_error *peek_pipe(tra_source *source)
{
    tra_buffer *peeked = &source->peeked;
    if (source->is_drained)
        return tra_error_new(
            TRA_ERROR_IO, tra_in_file(source->name),
            "a pipe can be read only once: load it into a trace, or save it first");
    if (!tra_buffer_reserve(peeked, CHUNK_BYTES - peeked->size))
        return tra_error_memory();
    while (!source->has_peeked) {
        size_t size;
        TRA_TRY(read_pipe(source, peeked->data + peeked->size, CHUNK_BYTES - peeked->size, &size));
        peeked->size += size;
        source->has_peeked = size == 0 || peeked->size == CHUNK_BYTES;
    }
    return NULL;
}

static tra_error *open_stream(tra_source *source, bool peeks, tra_stream **stream)
{
    *stream = NULL;
    if (source->type == TRA_SOURCE_PIPE) {
        TRA_TRY(peek_pipe(source));
        source->is_drained = !peeks;
    }
    tra_stream *opened = malloc(sizeof *opened);
    if (!opened)
        return tra_error_memory();
    *opened = (tra_stream){.source = source, .descriptor = source->descriptor, .peeks = peeks};
    if (source->type == TRA_SOURCE_PATH) {
        opened->descriptor = tra_descriptor_open(source->name);
        if (opened->descriptor < 0) {
            tra_error *error = tra_error_system(source->name, "open", errno);
            free(opened);
            return error;
        }
    }
    *stream = opened;
    return NULL;
}

tra_error *tra_stream_open(tra_source *source, tra_stream **stream)
{
    return open_stream(source, false, stream);
}

static bool starts_as_gzip(tra_text bytes)
{
    return tra_text_starts_with(bytes, TRA_TEXT("\x1F\x8B"));
}

/* The first read went to the caller's buffer; if it is gzip, it becomes the inflater's input. */
static tra_error *start_gzip(tra_stream *stream, const char *first, size_t size)
{
    stream->stored_capacity = size > CHUNK_BYTES ? size : CHUNK_BYTES;
    stream->stored = malloc(stream->stored_capacity);
    stream->inflater = tra_inflater_new();
    if (!stream->stored || !stream->inflater)
        return tra_error_memory();
    stream->bytes = (tra_inflating){.in = memcpy(stream->stored, first, size), .in_size = size};
    stream->is_gzip = true;
    return NULL;
}

static tra_error *inflate_step(tra_stream *stream)
{
    tra_inflating *bytes = &stream->bytes;
    if (bytes->in_size == 0) {
        bytes->in = stream->stored;
        TRA_TRY(read_stored(stream, bytes->in, stream->stored_capacity, &bytes->in_size));
    }
    bool is_used_up = bytes->in_size == 0;
    if (!stream->in_member) {
        /* Members may follow one another, and zeros may pad any of them. */
        stream->has_ended = is_used_up;
        for (; bytes->in_size && *bytes->in == 0; bytes->in_size--)
            bytes->in++;
        if (bytes->in_size == 0)
            return NULL;
    }
    size_t room = bytes->out_size;
    tra_inflated result = tra_inflate(stream->inflater, bytes);
    stream->in_member = result != TRA_INFLATED_MEMBER;
    if (result == TRA_INFLATED_CORRUPT)
        stream->damage = "the gzip data is corrupt, so what was read from it may be wrong";
    else if (result == TRA_INFLATED_SOME && is_used_up && bytes->out_size == room)
        stream->damage = "the gzip data is cut short";
    stream->has_ended = stream->damage != NULL;
    return result == TRA_INFLATED_NO_MEMORY ? tra_error_memory() : NULL;
}

tra_error *tra_stream_read(tra_stream *stream, char *into, size_t capacity, size_t *size)
{
    *size = 0;
    if (capacity > INT_MAX)
        capacity = INT_MAX;
    if (!stream->is_gzip) {
        TRA_TRY(read_stored(stream, into, capacity, size));
        bool starts_gzip = !stream->has_started && starts_as_gzip((tra_text){into, *size});
        stream->has_started = true;
        if (!starts_gzip)
            return NULL;
        TRA_TRY(start_gzip(stream, into, *size));
    }
    stream->bytes.out = (unsigned char *)into;
    stream->bytes.out_size = capacity;
    while (!stream->has_ended && stream->bytes.out_size == capacity)
        TRA_TRY(inflate_step(stream));
    *size = capacity - stream->bytes.out_size;
    return NULL;
}

bool tra_stream_is_gzip(const tra_stream *stream)
{
    return stream->is_gzip;
}

const char *tra_stream_damage(const tra_stream *stream)
{
    return stream->damage;
}

int64_t tra_stream_position(const tra_stream *stream)
{
    return stream->position;
}

void tra_stream_close(tra_stream *stream)
{
    if (!stream)
        return;
    if (stream->source->type == TRA_SOURCE_PATH)
        tra_descriptor_close(stream->descriptor);
    tra_inflater_free(stream->inflater);
    free(stream->stored);
    free(stream);
}

/* Any failure is met again, and reported, by tra_source_peek(). */
void tra_source_prepare_peek(tra_source *source, char *room, size_t capacity)
{
    int descriptor = tra_descriptor_open(source->name);
    if (descriptor < 0)
        return;
    size_t size = 0, got;
    tra_error *error;
    do {
        error = tra_descriptor_read(source->name, descriptor, (int64_t)size, room + size,
                                    capacity - size, &got);
        size += got;
    } while (got && size < capacity && (int64_t)size != source->size);
    tra_descriptor_close(descriptor);
    if (!error && !starts_as_gzip((tra_text){room, size}))
        source->head = (tra_text){room, size};
    tra_error_free(error);
}

tra_error *tra_source_peek(tra_source *source, char *into, size_t capacity, size_t *size,
                           bool *is_gzip)
{
    if (source->head.data) {
        *size = copy_from(source->head, 0, into, capacity);
        *is_gzip = false;
        source->head = TRA_NO_TEXT;
        return NULL;
    }
    tra_stream *stream;
    tra_error *error = open_stream(source, true, &stream);
    if (!stream)
        return error;
    *size = 0;
    for (size_t got = 1; !error && got && *size < capacity; *size += got)
        error = tra_stream_read(stream, into + *size, capacity - *size, &got);
    *is_gzip = stream->is_gzip;
    if (!error && *size == 0 && stream->damage)
        error = tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(source->name), "%s", stream->damage);
    tra_stream_close(stream);
    return error;
}

static tra_error *copy_stream(tra_stream *stream, bool decompress, const char *folder,
                              int descriptor)
{
    char *chunk = malloc(CHUNK_BYTES);
    tra_error *error = chunk ? NULL : tra_error_memory();
    for (size_t size = 1; chunk && !error && size;) {
        error = decompress ? tra_stream_read(stream, chunk, CHUNK_BYTES, &size)
                           : read_stored(stream, chunk, CHUNK_BYTES, &size);
        if (!error)
            error = tra_descriptor_write(folder, descriptor, (tra_text){chunk, size});
    }
    free(chunk);
    if (!error && stream->damage)
        error = tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(stream->source->name), "%s",
                              stream->damage);
    return error;
}

/* On success the caller owns `descriptor`. */
static tra_error *copy_to_temporary(tra_source *source, bool decompress, int *descriptor)
{
    const char *folder;
    TRA_TRY(tra_create_temporary(&folder, descriptor));
    tra_stream *stream;
    tra_error *error = tra_stream_open(source, &stream);
    if (stream)
        error = copy_stream(stream, decompress, folder, *descriptor);
    tra_stream_close(stream);
    if (error)
        close(*descriptor);
    return error;
}

tra_error *tra_source_keep(tra_source *source)
{
    if (source->type != TRA_SOURCE_PIPE)
        return NULL;
    int descriptor;
    TRA_TRY(copy_to_temporary(source, false, &descriptor));
    if (source->owns_descriptor)
        tra_descriptor_close(source->descriptor);
    source->type = TRA_SOURCE_SEEKABLE;
    source->callback.read = NULL;
    source->descriptor = descriptor;
    source->owns_descriptor = true;
    source->size = lseek(descriptor, 0, SEEK_END);
    return NULL;
}

tra_error *tra_source_open_view(tra_source *source, bool is_gzip, tra_view *view)
{
    *view = (tra_view){0};
    struct stat status;
    int failure = 0;
    if (is_gzip) {
        int descriptor;
        TRA_TRY(copy_to_temporary(source, true, &descriptor));
        *view = tra_view_of_temporary(descriptor);
    } else if (source->type == TRA_SOURCE_PATH) {
        failure = tra_view_open(view, source->name, (tra_byte_range){0});
    } else if (source->type == TRA_SOURCE_MEMORY) {
        *view = (tra_view){TRA_VIEW_MEMORY, source->size, source->memory.data};
    } else if (tra_source_status(source, &status)) {
        *view = (tra_view){TRA_VIEW_BORROWED_DESCRIPTOR, tra_max(status.st_size - source->start, 0),
                           .descriptor = source->descriptor, .start = source->start};
    } else {
        failure = errno;
    }
    return failure ? tra_error_system(source->name, "open", failure) : NULL;
}
