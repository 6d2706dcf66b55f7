#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    GZIP_MEMORY_LEVEL = 8,
    NAME_ATTEMPTS = 1000,
};

typedef struct tra_output_file {
    char *path;           /* as the caller spelled it */
    char *target;         /* with links resolved, so that a link is written through */
    tra_buffer temporary; /* empty when writing directly */
    int descriptor;
    bool is_gzip;
    z_stream deflater;
} output_file;

tra_error *tra_write_all(const char *path, int descriptor, tra_text bytes)
{
    while (bytes.size) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return tra_error_system(path, "write", errno);
        if (written > 0)
            bytes = (tra_text){bytes.data + written, bytes.size - (size_t)written};
    }
    return NULL;
}

static tra_error *open_temporary(output_file *file, const struct stat *replaced)
{
    file->target = replaced ? realpath(file->path, NULL) : strdup(file->path);
    if (!file->target)
        return tra_error_system(file->path, "write", errno);
    const char *slash = strrchr(file->target, '/');
    int folder_size = slash ? (int)(slash + 1 - file->target) : 0;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        file->temporary.size = 0;
        tra_buffer_format(&file->temporary, "%.*s.traceanalysis-%ld-%d", folder_size, file->target,
                          (long)getpid(), attempt);
        if (file->temporary.failed)
            return tra_error_memory();
        file->descriptor =
            open(file->temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0 || errno != EEXIST)
            break;
    }
    if (file->descriptor < 0)
        return tra_error_system(file->path, "write", errno);
    if (replaced)
        (void)fchmod(file->descriptor, replaced->st_mode & 0777);
    return NULL;
}

static tra_error *open_file(output_file *file, const char *path, bool gzip)
{
    file->path = strdup(path);
    if (!file->path)
        return tra_error_memory();
    if (gzip && deflateInit2(&file->deflater, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                             GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return tra_error_memory();
    file->is_gzip = gzip;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists || S_ISREG(status.st_mode))
        return open_temporary(file, exists ? &status : NULL);
    file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return file->descriptor < 0 ? tra_error_system(path, "write", errno) : NULL;
}

static tra_error *close_file(output_file *file, tra_error *error)
{
    if (file->descriptor >= 0 && close(file->descriptor) && !error)
        error = tra_error_system(file->path, "write", errno);
    if (file->descriptor >= 0 && file->temporary.size) {
        if (!error && rename(file->temporary.data, file->target))
            error = tra_error_system(file->path, "write", errno);
        if (error)
            unlink(file->temporary.data);
    }
    if (file->is_gzip)
        deflateEnd(&file->deflater);
    tra_buffer_free(&file->temporary);
    free(file->target);
    free(file->path);
    free(file);
    return error;
}

tra_error *tra_output_create(tra_output *output, const char *path, bool gzip)
{
    *output = (tra_output){0};
    output_file *file = calloc(1, sizeof *file);
    if (!file)
        return tra_error_memory();
    file->descriptor = -1;
    tra_error *error = open_file(file, path, gzip);
    if (error)
        return close_file(file, error);
    output->file = file;
    return NULL;
}

static tra_error *write_gzip(output_file *file, tra_text bytes, bool is_last)
{
    enum {
        SLICE_BYTES = 1 << 30
    };
    unsigned char packed[16 * 1024];
    z_stream *deflater = &file->deflater;
    do {
        if (deflater->avail_in == 0) {
            deflater->next_in = (unsigned char *)bytes.data;
            deflater->avail_in = (uInt)tra_min((int64_t)bytes.size, SLICE_BYTES);
            bytes = (tra_text){bytes.data + deflater->avail_in, bytes.size - deflater->avail_in};
        }
        deflater->next_out = packed;
        deflater->avail_out = sizeof packed;
        deflate(deflater, is_last && bytes.size == 0 ? Z_FINISH : Z_NO_FLUSH);
        TRA_TRY(tra_write_all(file->path, file->descriptor,
                              (tra_text){(char *)packed, sizeof packed - deflater->avail_out}));
    } while (deflater->avail_out == 0 || bytes.size);
    return NULL;
}

static tra_error *pass_on(tra_output *output, bool is_last)
{
    tra_text bytes = tra_buffer_text(&output->buffer);
    if (output->buffer.failed)
        return tra_error_memory();
    if (output->file && output->file->is_gzip)
        return write_gzip(output->file, bytes, is_last);
    if (output->file)
        return tra_write_all(output->file->path, output->file->descriptor, bytes);
    if (output->stream && (fwrite(bytes.data, 1, bytes.size, output->stream) != bytes.size ||
                           (is_last && fflush(output->stream))))
        return tra_error_system(NULL, "write the output", errno);
    return NULL;
}

void tra_output_drain(tra_output *output)
{
    if (!output->error)
        output->error = pass_on(output, false);
    if (output->error || output->file || output->stream)
        output->buffer.size = 0;
}

tra_error *tra_output_finish(tra_output *output, tra_error *error)
{
    error = tra_error_first(output->error, error);
    if (!error)
        error = pass_on(output, true);
    if (output->file)
        error = close_file(output->file, error);
    tra_buffer_free(&output->buffer);
    *output = (tra_output){0};
    return error;
}

tra_error *tra_output_finish_text(tra_output *output, tra_error *error, char **text)
{
    tra_buffer_add_byte(&output->buffer, '\0');
    if (!error && !output->error && !output->buffer.failed) {
        *text = output->buffer.data;
        output->buffer = (tra_buffer){0};
    }
    return tra_output_finish(output, error);
}
