#include "base/output.h"

#include "base/descriptor.h"
#include "base/number.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    GZIP_MEMORY_LEVEL = 8,
    NAME_ATTEMPTS = 1000,
    MOST_LINKS = 40,
};

typedef struct tra_output_file {
    char *path; /* as the caller spelled it */
    /* Where that leads, so that a link is written through. The folder ends with a slash. */
    char folder[PATH_MAX + 2], target[PATH_MAX];
    enum {
        UNNAMED, /* until it is whole */
        IN_PLACE,
        HOSTS_DESCRIPTOR,
    } way;
    int descriptor;
    bool is_gzip;
    z_stream deflater;
} output_file;

static bool is_same_folder(const char *folder, const char *other)
{
    char a[PATH_MAX], b[PATH_MAX];
    return strcmp(folder, other) == 0 ||
           (realpath(folder, a) && realpath(other, b) && strcmp(a, b) == 0);
}

/* Follows the path's links, but not one that stands for a descriptor of this process. Opening that
 * again would lose its offset and O_APPEND. Returns an errno value, or 0. */
static int find_target(output_file *file)
{
    char link[PATH_MAX];
    int size = snprintf(file->target, PATH_MAX, "%s", file->path);
    for (int links = 0; size < PATH_MAX && links < MOST_LINKS; links++) {
        const char *slash = strrchr(file->target, '/'), *name = slash ? slash + 1 : file->target;
        snprintf(file->folder, sizeof file->folder, "%.*s%s", (int)(name - file->target),
                 file->target, slash ? "" : "./");
        int64_t number;
        if (tra_parse_int(tra_text_of(name), &number) && number >= 0 && number <= INT_MAX &&
            (is_same_folder(file->folder, "/proc/self/fd/") ||
             is_same_folder(file->folder, "/proc/thread-self/fd/") ||
             is_same_folder(file->folder, "/dev/fd/"))) {
            file->way = HOSTS_DESCRIPTOR;
            file->descriptor = (int)number;
            return 0;
        }
        ssize_t link_size = readlink(file->target, link, sizeof link);
        if (link_size <= 0)
            return 0;
        /* Another process's descriptor can only be opened again. */
        char folder[PATH_MAX];
        if (realpath(file->folder, folder) &&
            tra_text_starts_with(tra_text_of(folder), TRA_TEXT("/proc/"))) {
            file->way = IN_PLACE;
            return 0;
        }
        size = snprintf(file->target, PATH_MAX, "%s%.*s", link[0] == '/' ? "" : file->folder,
                        (int)link_size, link);
    }
    return size < PATH_MAX ? ELOOP : ENAMETOOLONG;
}

/* Returns an errno value, or 0. */
static int open_target(output_file *file)
{
    int failure = find_target(file);
    if (failure)
        return failure;
    if (file->way == HOSTS_DESCRIPTOR) {
        int flags = fcntl(file->descriptor, F_GETFL);
        return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
    }
    struct stat status;
    bool exists = stat(file->target, &status) == 0;
    if (exists && (file->way == IN_PLACE || !S_ISREG(status.st_mode))) {
        file->way = IN_PLACE;
        file->descriptor =
            open(file->target, O_WRONLY | O_CLOEXEC | (S_ISREG(status.st_mode) ? O_APPEND : 0));
    } else if (exists || errno == ENOENT) {
        file->descriptor = tra_create_unnamed(file->folder, 0666);
    }
    return file->descriptor < 0 ? errno : 0;
}

/* Returns an errno value, or 0. */
static int copy_to_new_file(int from, const char *path)
{
    int into = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (into < 0)
        return errno;
    ssize_t sent;
    for (off_t offset = 0; (sent = sendfile(into, from, &offset, INT_MAX)) > 0;)
        continue;
    int failure = sent < 0 ? errno : 0;
    if (close(into) && !failure)
        failure = errno;
    if (failure)
        unlink(path);
    return failure;
}

/* A link cannot replace a file, so that takes a passing name and a rename. Where a file without a
 * name cannot be given one at all, its bytes are copied. Returns an errno value, or 0. */
static int give_name(const output_file *file)
{
    char unnamed[32], passing[sizeof file->folder + 64];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file->descriptor);
    if (linkat(AT_FDCWD, unnamed, AT_FDCWD, file->target, AT_SYMLINK_FOLLOW) == 0)
        return 0;
    int failure = EEXIST;
    for (int attempt = 0; failure == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(passing, sizeof passing, "%s.traceanalysis-%ld-%d", file->folder, (long)getpid(),
                 attempt);
        failure = linkat(AT_FDCWD, unnamed, AT_FDCWD, passing, AT_SYMLINK_FOLLOW) == 0
                      ? 0
                      : copy_to_new_file(file->descriptor, passing);
    }
    if (failure)
        return failure;
    struct stat replaced;
    if (stat(file->target, &replaced) == 0)
        (void)chmod(passing, replaced.st_mode & 0777);
    if (rename(passing, file->target) == 0)
        return 0;
    failure = errno;
    unlink(passing);
    return failure;
}

/* Signals wait, so that none ends the process while the passing name exists. */
static tra_error *put_in_place(const output_file *file)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = give_name(file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? tra_error_system(file->path, "write", failure) : NULL;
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
    int failure = open_target(file);
    return failure ? tra_error_system(path, "write", failure) : NULL;
}

static tra_error *close_file(output_file *file, tra_error *error)
{
    if (file->way == UNNAMED && !error)
        error = put_in_place(file);
    if (file->way != HOSTS_DESCRIPTOR && file->descriptor >= 0)
        tra_descriptor_close(file->descriptor);
    if (file->is_gzip)
        deflateEnd(&file->deflater);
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
        TRA_TRY(
            tra_descriptor_write(file->path, file->descriptor,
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
        return tra_descriptor_write(output->file->path, output->file->descriptor, bytes);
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

static void replace_nuls(tra_buffer *text)
{
    if (text->failed || !text->size || !memchr(text->data, '\0', text->size))
        return;
    tra_buffer replaced = {0};
    for (tra_text rest = tra_buffer_text(text); rest.data;) {
        tra_buffer_add_text(&replaced, tra_text_take_until(&rest, '\0'));
        tra_buffer_add_string(&replaced, rest.data ? "\xEF\xBF\xBD" : "");
    }
    tra_buffer_free(text);
    *text = replaced;
}

tra_error *tra_output_finish_text(tra_output *output, tra_error *error, char **text)
{
    replace_nuls(&output->buffer);
    tra_buffer_add_byte(&output->buffer, '\0');
    if (!error && !output->error && !output->buffer.failed) {
        *text = output->buffer.data;
        output->buffer = (tra_buffer){0};
    }
    return tra_output_finish(output, error);
}
