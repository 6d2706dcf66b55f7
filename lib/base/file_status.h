/* What the system says of a file, without opening it. */
#ifndef TRA_BASE_FILE_STATUS_H
#define TRA_BASE_FILE_STATUS_H

#include "base/common.h"

/* It stays the same while the file is written to. The time of birth tells the file from a later one
 * that is given its inode; it is 0 where the file system keeps none. */
typedef struct tra_file_identity {
    uint64_t device, inode, born_ns;
} tra_file_identity;

static inline bool tra_is_same_file(tra_file_identity a, tra_file_identity b)
{
    return a.device == b.device && a.inode == b.inode && a.born_ns == b.born_ns;
}

typedef struct tra_file_status {
    tra_file_identity identity;
    int64_t size;
    int failure; /* an errno value, and then the rest is zero */
    bool is_regular, is_folder;
} tra_file_status;

/* Follows links. */
tra_file_status tra_path_status(const char *path);

/* Of what has this name in an open folder. */
tra_file_status tra_entry_status(int folder, const char *name);

tra_file_status tra_descriptor_status(int descriptor);

#endif
