/* Isolated threads make bare system calls, since sanitizers know a descriptor by its number alone,
 * and would take two tables' descriptors for one. */
#include "base/descriptor.h"

#include "base/file_status.h"
#include "base/vector.h"
#include "base/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    READING_FLAGS = O_RDONLY | O_CLOEXEC | O_NONBLOCK,
    /* So many locks of other processes are looked past, in search of the host's. */
    MOST_FOREIGN_LOCKS = 16,
};

typedef struct kept_descriptor {
    int descriptor;
    tra_file_identity identity;
} kept_descriptor;

static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static TRA_VECTOR(kept_descriptor) kept;
static atomic_bool has_kept; /* spares the usual case the lock */

/* A host that closes every descriptor may since have used the number for another file. */
static bool is_still_open(const kept_descriptor *entry)
{
    return tra_is_same_file(tra_descriptor_status(entry->descriptor).identity, entry->identity);
}

static void forget_kept(size_t index)
{
    kept.items[index] = kept.items[--kept.count];
    has_kept = kept.count > 0;
    if (kept.count == 0)
        TRA_VECTOR_FREE(&kept);
}

static int take_kept(const char *path)
{
    tra_file_status status = tra_path_status(path);
    if (status.failure)
        return -1;
    int descriptor = -1;
    pthread_mutex_lock(&kept_lock);
    for (size_t i = 0; i < kept.count && descriptor < 0; i++) {
        const kept_descriptor *entry = &kept.items[i];
        if (tra_is_same_file(status.identity, entry->identity) && is_still_open(entry) &&
            (fcntl(entry->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY &&
            lseek(entry->descriptor, 0, SEEK_SET) == 0) {
            descriptor = entry->descriptor;
            forget_kept(i);
        }
    }
    pthread_mutex_unlock(&kept_lock);
    return descriptor;
}

int tra_descriptor_open(const char *path)
{
    if (tra_workers_is_isolated())
        return (int)syscall(SYS_openat, AT_FDCWD, path, READING_FLAGS);
    int descriptor = has_kept ? take_kept(path) : -1;
    return descriptor >= 0 ? descriptor : open(path, READING_FLAGS);
}

/* The system names one lock of a range. A lock for reading may hide one of the host's; another
 * process's lock for writing cannot, so the search goes on at both its sides. An `end` of 0 is
 * none. */
static bool may_hold_lock(int descriptor, off_t start, off_t end, int *tries)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = start, .l_len = end ? end - start : 0};
    if (fcntl(descriptor, F_OFD_GETLK, &lock) || lock.l_type == F_UNLCK)
        return false;
    if (lock.l_type != F_WRLCK || lock.l_pid == getpid() || --*tries < 0)
        return true;
    off_t after = lock.l_start + lock.l_len;
    return (lock.l_start > start && may_hold_lock(descriptor, start, lock.l_start, tries)) ||
           (lock.l_len && (!end || after < end) && may_hold_lock(descriptor, after, end, tries));
}

bool tra_descriptor_may_be_locked(int descriptor)
{
    int tries = MOST_FOREIGN_LOCKS;
    return may_hold_lock(descriptor, 0, 0, &tries);
}

static bool close_if_unlocked(int descriptor)
{
    if (tra_descriptor_may_be_locked(descriptor))
        return false;
    close(descriptor);
    return true;
}

void tra_descriptor_close(int descriptor)
{
    if (tra_workers_is_isolated()) {
        syscall(SYS_close, descriptor);
    } else if (!close_if_unlocked(descriptor)) {
        tra_file_status status = tra_descriptor_status(descriptor);
        pthread_mutex_lock(&kept_lock);
        /* Short of memory it stays open for good, which does less harm than closing it. */
        if (!status.failure && TRA_PUSH(&kept, (kept_descriptor){descriptor, status.identity}))
            has_kept = true;
        pthread_mutex_unlock(&kept_lock);
    }
}

void tra_descriptor_close_kept(void)
{
    if (!has_kept)
        return;
    pthread_mutex_lock(&kept_lock);
    for (size_t i = kept.count; i-- > 0 && kept.count;)
        if (!is_still_open(&kept.items[i]) || close_if_unlocked(kept.items[i].descriptor))
            forget_kept(i);
    pthread_mutex_unlock(&kept_lock);
}

/* After a failure: whether to call again. The host's descriptors may be non-blocking. */
static bool can_retry(int descriptor, short event)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    poll(&(struct pollfd){.fd = descriptor, .events = event}, 1, -1);
    return true;
}

tra_error *tra_descriptor_read(const char *name, int descriptor, int64_t offset, void *into,
                               size_t capacity, size_t *size)
{
    ssize_t got;
    do {
        got = offset < 0                  ? read(descriptor, into, capacity)
              : tra_workers_is_isolated() ? syscall(SYS_pread64, descriptor, into, capacity, offset)
                                          : pread(descriptor, into, capacity, offset);
    } while (got < 0 && can_retry(descriptor, POLLIN));
    *size = got < 0 ? 0 : (size_t)got;
    return got < 0 ? tra_error_system(name, "read", errno) : NULL;
}

tra_error *tra_descriptor_write(const char *name, int descriptor, tra_text bytes)
{
    while (bytes.size) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && !can_retry(descriptor, POLLOUT))
            return tra_error_system(name, "write", errno);
        if (written > 0)
            bytes = (tra_text){bytes.data + written, bytes.size - (size_t)written};
    }
    return NULL;
}

int tra_create_unnamed(const char *folder, unsigned mode)
{
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (descriptor >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return descriptor;
    /* On file systems such as NFS, a file can only lose its name once it is open. */
    char path[PATH_MAX + sizeof "/.traceanalysis-XXXXXX"];
    snprintf(path, sizeof path, "%s/.traceanalysis-XXXXXX", folder);
    descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

tra_error *tra_create_temporary(const char **folder, int *descriptor)
{
    const char *chosen = getenv("TMPDIR");
    *folder = chosen && *chosen ? chosen : "/tmp";
    *descriptor = tra_create_unnamed(*folder, 0600);
    return *descriptor < 0 ? tra_error_system(*folder, "create a temporary file", errno) : NULL;
}
