#include "base/file_status.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static tra_file_status status_at(int descriptor, const char *path, int flags)
{
    struct statx found;
    if (statx(descriptor, path, flags, STATX_TYPE | STATX_INO | STATX_SIZE | STATX_BTIME, &found))
        return (tra_file_status){.failure = errno};
    uint64_t born_ns = (uint64_t)found.stx_btime.tv_sec * 1000000000 + found.stx_btime.tv_nsec;
    return (tra_file_status){.identity = {(uint64_t)found.stx_dev_major << 32 | found.stx_dev_minor,
                                          found.stx_ino,
                                          found.stx_mask & STATX_BTIME ? born_ns : 0},
                             .size = (int64_t)found.stx_size,
                             .is_regular = S_ISREG(found.stx_mode),
                             .is_folder = S_ISDIR(found.stx_mode)};
}

tra_file_status tra_path_status(const char *path)
{
    return status_at(AT_FDCWD, path, 0);
}

tra_file_status tra_entry_status(int folder, const char *name)
{
    return status_at(folder, name, 0);
}

tra_file_status tra_descriptor_status(int descriptor)
{
    return status_at(descriptor, "", AT_EMPTY_PATH);
}
