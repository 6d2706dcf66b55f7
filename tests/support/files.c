/* Scratch files. */
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_folder(void *path)
{
    enum {
        OPEN_FOLDERS = 16
    };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        const char *temporary = getenv("TMPDIR");
        folder = printed("%s/tra-test-XXXXXX", temporary ? temporary : "/tmp");
        ck_assert_ptr_nonnull(mkdtemp(folder));
        keep(folder, remove_folder);
    }
    char *path = printed("%s/%s", folder, name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return path;
}

const char *write_bytes(const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(data, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *write_text(const char *name, const char *text)
{
    return write_bytes(name, text, strlen(text));
}

const char *write_gzip(const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(name);
    gzFile file = gzopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(gzfwrite(data, 1, size, file), size);
    ck_assert_int_eq(gzclose(file), Z_OK);
    return path;
}

char *read_file(const char *path, size_t *size)
{
    struct stat status;
    ck_assert_msg(stat(path, &status) == 0, "no file %s", path);
    char *bytes = keep(calloc((size_t)status.st_size + 1, 1), free);
    FILE *file = fopen(path, "rb");
    ck_assert(bytes && file);
    ck_assert_uint_eq(fread(bytes, 1, (size_t)status.st_size, file), (size_t)status.st_size);
    ck_assert_int_eq(fclose(file), 0);
    if (size)
        *size = (size_t)status.st_size;
    return bytes;
}

const char *entries_of(const char *directory)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, alphasort);
    ck_assert_int_ge(count, 0);
    const char *names = "";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            names = printed("%s%s%s", names, *names ? " " : "", name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

int descriptor_count(void)
{
    int count = 1;
    for (const char *at = entries_of("/proc/self/fd"); *at; at++)
        count += *at == ' ';
    return count;
}

int64_t unnamed_bytes(const char *directory)
{
    enum {
        MOST_DESCRIPTORS = 64
    };
    const char *place = keep(realpath(directory, NULL), free);
    int64_t bytes = 0;
    for (int i = 0; i < MOST_DESCRIPTORS; i++) {
        struct stat status;
        char path[PATH_MAX] = "";
        if (fstat(i, &status) == 0 && status.st_nlink == 0 &&
            readlink(printed("/proc/self/fd/%d", i), path, sizeof path - 1) > 0 &&
            strstr(path, place) == path)
            bytes += status.st_size;
    }
    return bytes;
}

const char *backdate(const char *path)
{
    struct timespec then = {.tv_sec = time(NULL) - 3600};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
    return path;
}

bool is_locked(const char *path)
{
    pid_t child = fork();
    if (child == 0) {
        struct flock lock = {.l_type = F_WRLCK};
        _exit(fcntl(open(path, O_RDONLY), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

void forbid_system_call(int number)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {COUNT_OF(steps), steps};
    ck_assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}
