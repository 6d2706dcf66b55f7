#include "formats/otf2/file.h"

#include "base/descriptor.h"
#include "base/file_status.h"

#include <errno.h>
#include <unistd.h>

tra_error *tra_otf2_open_unlocked(const char *path, int *descriptor)
{
    *descriptor = tra_descriptor_open(path);
    if (*descriptor < 0)
        return tra_error_system(path, "open", errno);
    if (!tra_descriptor_may_be_locked(*descriptor))
        return NULL;
    tra_descriptor_close(*descriptor);
    return tra_error_new(TRA_ERROR_IO, tra_in_file(path),
                         "the file is locked, and libotf2 would drop this process's locks on it; "
                         "unlock it, or read it from another process");
}

tra_error *tra_otf2_file_open(tra_otf2_file *self, const char *path, tra_otf2_content content,
                              const tra_otf2_anchor *anchor)
{
    *self = (tra_otf2_file){.path = path};
    tra_file_status status = tra_path_status(path);
    if (status.failure)
        return tra_error_system(path, "open", status.failure);
    if (!status.is_regular)
        return tra_error_new(TRA_ERROR_IO, tra_in_file(path), "not a regular file");
    int64_t chunk_size = (int64_t)(content == TRA_OTF2_EVENTS ? anchor->event_chunk_size
                                                              : anchor->definition_chunk_size);
    self->framing = (tra_otf2_framing){content, status.size, chunk_size, anchor->is_newer};
    TRA_TRY(tra_otf2_open_unlocked(path, &self->descriptor));
    self->chunk = malloc((size_t)tra_min(status.size, chunk_size) + 1);
    if (self->chunk)
        return NULL;
    tra_descriptor_close(self->descriptor);
    return tra_error_memory();
}

tra_error *tra_otf2_file_advance(tra_otf2_file *self)
{
    tra_otf2_framing *framing = &self->framing;
    int64_t size = 0, wanted = tra_min(framing->chunk_size, framing->file_size - framing->offset);
    while (size < wanted) {
        ssize_t got = read(self->descriptor, self->chunk + size, (size_t)(wanted - size));
        if (got < 0 && errno != EINTR)
            return tra_error_system(self->path, "read", errno);
        if (got == 0) {
            framing->file_size = framing->offset + size;
            break;
        }
        size += tra_max(got, 0);
    }
    tra_otf2_frame_chunk(framing, self->chunk, (size_t)size);
    return NULL;
}

tra_error *tra_otf2_file_frame(tra_otf2_file *self, const char *path, tra_otf2_content content,
                               const tra_otf2_anchor *anchor)
{
    tra_error *error = tra_otf2_file_open(self, path, content, anchor);
    while (!error && self->framing.state == TRA_OTF2_UNFINISHED)
        error = tra_otf2_file_advance(self);
    tra_otf2_file_close(self);
    return error;
}

void tra_otf2_file_warn(const tra_otf2_file *self, tra_diagnostics *diagnostics,
                        const char *outcome)
{
    tra_place place = tra_at_offset(self->path, self->framing.offset);
    if (self->framing.state == TRA_OTF2_CUT)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_TRUNCATED, place, "the file is cut short; %s",
                 outcome);
    else if (self->framing.state == TRA_OTF2_DAMAGED)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, place, "the file is damaged (%s); %s",
                 self->framing.fault, outcome);
}

void tra_otf2_file_close(tra_otf2_file *self)
{
    if (self->chunk)
        tra_descriptor_close(self->descriptor);
    free(self->chunk);
    self->chunk = NULL;
}
