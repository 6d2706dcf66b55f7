#include "base/view.h"

#include "base/descriptor.h"
#include "base/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    /* A reader keeps about this much of a mapping resident. */
    WINDOW_BYTES = 2 * 1024 * 1024
};

static int64_t copy_mapped(const void *from, void *into, size_t size)
{
    struct iovec local = {into, size}, mapped = {(void *)from, size};
    ssize_t got = process_vm_readv((pid_t)syscall(SYS_gettid), &local, 1, &mapped, 1, 0);
    return got < 0 && errno == EFAULT ? 0 : got;
}

/* An empty file is mapped too, to hold its lock. */
static size_t mapped_size(const tra_view *view)
{
    return (size_t)tra_max(view->size, 1);
}

static void hold(tra_view *view, int descriptor)
{
    view->type = TRA_VIEW_DESCRIPTOR;
    view->descriptor = descriptor;
    view->size = tra_max(lseek(descriptor, 0, SEEK_END), 0);
}

/* Gives up the descriptor for a mapping, if it can. */
static void map(tra_view *view)
{
    char probe;
    if (copy_mapped("", &probe, 1) != 1)
        return;
    /* A bare system call, for the reason given in descriptor.c. */
    long address =
        syscall(SYS_mmap, NULL, mapped_size(view), PROT_READ, MAP_SHARED, view->descriptor, 0L);
    if (address == -1)
        return;
    view->type = TRA_VIEW_MAPPING;
    view->bytes = (const char *)address; /* NOLINT(performance-no-int-to-ptr) */
    tra_descriptor_close(view->descriptor);
}

tra_view tra_view_of_temporary(int descriptor)
{
    tra_view view = {0};
    hold(&view, descriptor);
    map(&view);
    return view;
}

typedef struct opening {
    tra_view *view;
    const char *path;
    tra_byte_range shared;
    int failure;
} opening;

/* This kind of lock belongs to the open file, which a mapping keeps open. */
static void open_locked(opening *self)
{
    tra_view *view = self->view;
    int descriptor = tra_descriptor_open(self->path);
    self->failure = descriptor < 0 ? errno : 0;
    if (descriptor < 0)
        return;
    struct flock lock = {
        .l_type = F_RDLCK, .l_start = self->shared.start, .l_len = self->shared.size};
    view->is_contended =
        lock.l_len && fcntl(descriptor, F_OFD_SETLK, &lock) && (errno == EAGAIN || errno == EACCES);
    hold(view, descriptor);
}

/* Leaves the view closed if it would need a descriptor. */
static void open_mapped(void *context, size_t number)
{
    (void)number;
    opening *self = context;
    tra_view *view = self->view;
    if (!tra_workers_is_isolated())
        return;
    open_locked(self);
    if (self->failure)
        return;
    map(view);
    if (view->type != TRA_VIEW_MAPPING)
        tra_view_close(view);
    else if (self->shared.size) /* a child of the host must not prolong the lock */
        madvise((void *)view->bytes, mapped_size(view), MADV_DONTFORK);
}

int tra_view_open(tra_view *view, const char *path, tra_byte_range shared)
{
    *view = (tra_view){0};
    opening self = {view, path, shared};
    tra_workers_share_isolated(1, 1, open_mapped, &self);
    if (!self.failure && view->type == TRA_VIEW_CLOSED)
        open_locked(&self);
    return self.failure;
}

static int64_t read_mapped(const tra_view *view, int64_t *position, int64_t offset, void *into,
                           size_t size)
{
    int64_t window = *position - *position % WINDOW_BYTES;
    if (window < view->size && (offset < window || offset >= window + WINDOW_BYTES))
        madvise((void *)(view->bytes + window), (size_t)tra_min(WINDOW_BYTES, view->size - window),
                MADV_DONTNEED);
    *position = offset;
    return copy_mapped(view->bytes + offset, into, size);
}

int64_t tra_view_read(const tra_view *view, int64_t *position, int64_t offset, void *into,
                      size_t size)
{
    if (offset >= view->size)
        return 0;
    size = (size_t)tra_min((int64_t)size, view->size - offset);
    if (view->type == TRA_VIEW_MAPPING)
        return read_mapped(view, position, offset, into, size);
    if (view->type != TRA_VIEW_MEMORY)
        return pread(view->descriptor, into, size, view->start + offset);
    memcpy(into, view->bytes + offset, size);
    return (int64_t)size;
}

void tra_view_close(tra_view *view)
{
    if (view->type == TRA_VIEW_MAPPING)
        munmap((void *)view->bytes, mapped_size(view));
    if (view->type == TRA_VIEW_DESCRIPTOR) {
        fcntl(view->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
        tra_descriptor_close(view->descriptor);
    }
    *view = (tra_view){0};
}
