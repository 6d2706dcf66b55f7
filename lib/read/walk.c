#include "read/walk.h"

#include "base/glob.h"
#include "base/workers.h"
#include "formats/memory/memory.h"
#include "formats/rocpd/package.h"
#include "read/detect.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

enum {
    /* Entries are looked at in rounds of this many, with a chance to cancel between them. */
    ROUND_ENTRIES = 8192,
    ENTRIES_WORTH_A_THREAD = 128,
};

typedef struct walk {
    tra_job *job;
    size_t entry;
    tra_buffer path;
    size_t root_size;
    tra_pool seen; /* identities, so that links neither loop nor count a file twice */
} walk;

typedef struct folder_listing {
    DIR *folder;
    TRA_VECTOR(char *) names;
    tra_file_status *statuses; /* per name */
    size_t round_start;
} folder_listing;

/* Takes over the source, which is NULL if memory ran out. */
static tra_error *add_file(tra_job *job, size_t entry, tra_source *source, bool is_optional)
{
    if (!source || !TRA_EXTEND(&job->files, job->files.count + 1)) {
        tra_source_release(source);
        return tra_error_memory();
    }
    tra_job_file *file = &TRA_LAST(&job->files);
    file->file = (tra_file){.name = source->name, .source = source};
    file->entry = entry;
    file->is_optional = is_optional;
    return NULL;
}

static tra_error *add_regular_file(tra_job *job, size_t entry, const char *path,
                                   const tra_file_status *status, bool is_optional)
{
    return add_file(job, entry, tra_source_from_file(path, status), is_optional);
}

static tra_error *skip_entry(walk *self, tra_error *error)
{
    tra_job_file file = {.file.name = self->path.data, .is_optional = true};
    file.file.resembles_trace = tra_is_named_like_trace(tra_text_of(file.file.name));
    return tra_job_skip_or_fail(self->job, &file, &self->job->diagnostics, error);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static tra_error *read_names(folder_listing *listing, const char *path, bool with_build_log)
{
    tra_error *error = NULL;
    while (!error) {
        errno = 0;
        const struct dirent *entry = readdir(listing->folder);
        if (!entry) {
            error = errno ? tra_error_system(path, "list", errno) : NULL;
            break;
        }
        if (entry->d_name[0] == '.' &&
            !(with_build_log && strcmp(entry->d_name, TRA_BUILD_LOG_NAME) == 0))
            continue;
        char *name = strdup(entry->d_name);
        if (!name || !TRA_PUSH(&listing->names, name)) {
            free(name);
            error = tra_error_memory();
        }
    }
    if (listing->names.count)
        qsort(listing->names.items, listing->names.count, sizeof(char *), compare_names);
    return error;
}

static void read_status(void *context, size_t number)
{
    const folder_listing *listing = context;
    size_t at = listing->round_start + number;
    listing->statuses[at] = tra_entry_status(dirfd(listing->folder), listing->names.items[at]);
}

static tra_error *read_statuses(folder_listing *listing, tra_job *job)
{
    size_t total = listing->names.count;
    listing->statuses = calloc(total + 1, sizeof *listing->statuses);
    if (!listing->statuses)
        return tra_error_memory();
    for (; listing->round_start < total; listing->round_start += ROUND_ENTRIES) {
        int64_t count = tra_min((int64_t)(total - listing->round_start), ROUND_ENTRIES);
        tra_workers_share(tra_threads_worth(job->threads, (size_t)count, ENTRIES_WORTH_A_THREAD),
                          (size_t)count, read_status, listing);
        TRA_TRY(tra_job_poll(job));
    }
    return NULL;
}

/* A folder within the root that cannot be listed is skipped, but for the names that it gave. */
static tra_error *list_folder(walk *self, bool is_root, folder_listing *listing)
{
    const char *path = self->path.data;
    listing->folder = opendir(path);
    tra_error *error = listing->folder
                           ? read_names(listing, path, is_root && self->job->reads_build_log)
                           : tra_error_system(path, "list", errno);
    if (error && !is_root)
        error = skip_entry(self, error);
    if (!error)
        error = read_statuses(listing, self->job);
    if (listing->folder)
        closedir(listing->folder);
    return error;
}

static bool is_chosen(const walk *self, const char *name)
{
    const tra_pool *patterns = &self->job->options.files;
    return tra_pool_count(patterns) == 0 || strcmp(name, TRA_BUILD_LOG_NAME) == 0 ||
           tra_glob_any(patterns, tra_text_of(name)) ||
           tra_glob_any(patterns, tra_text_of(self->path.data + self->root_size));
}

static tra_error *first_visit(walk *self, const tra_file_status *status, bool *is_first)
{
    uint32_t known = tra_pool_count(&self->seen);
    *is_first = tra_pool_add(&self->seen, TRA_KEY(status->identity)) > known;
    return self->seen.failed ? tra_error_memory() : NULL;
}

/* An index stands for the files that it lists. */
static tra_error *add_listed_files(walk *self, const char *index)
{
    tra_pool paths = {0};
    tra_error *error = tra_rocpd_read_index(index, &paths);
    for (uint32_t id = 1; !error && id <= tra_pool_count(&paths); id++) {
        const char *path = tra_pool_text(&paths, id).data;
        tra_file_status status = tra_path_status(path);
        bool is_first = false;
        if (status.failure)
            error = tra_error_system(path, "open what the package's index lists", status.failure);
        else if (!status.is_regular)
            error = tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path),
                                  "the package's index lists this, which is not a regular file");
        else
            error = first_visit(self, &status, &is_first);
        if (!error && is_first)
            error = add_regular_file(self->job, self->entry, path, &status, false);
    }
    tra_pool_free(&paths);
    return error;
}

static tra_error *walk_folder(walk *self, bool is_root);

static tra_error *walk_entry(walk *self, const char *name, const tra_file_status *status)
{
    const char *path = self->path.data;
    if (status->failure) {
        if (status->failure != ENOENT && status->failure != ELOOP)
            return skip_entry(self, tra_error_system(path, "open", status->failure));
        return skip_entry(self,
                          tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path), "a broken link"));
    }
    bool is_folder = status->is_folder, is_first;
    if (!is_folder && self->job->reads_build_log &&
        tra_text_ends_with(tra_text_of(name), TRA_TEXT(".d")))
        return tra_pool_add(&self->job->depfiles, tra_text_of(path)) ? NULL : tra_error_memory();
    if ((!is_folder && !is_chosen(self, name)) || tra_is_companion(path, is_folder))
        return NULL;
    TRA_TRY(first_visit(self, status, &is_first));
    if (!is_first)
        return NULL;
    if (is_folder)
        return walk_folder(self, false);
    if (!status->is_regular)
        return skip_entry(self,
                          tra_error_new(TRA_ERROR_FORMAT, tra_in_file(path), "not a regular file"));
    if (!tra_rocpd_may_be_index(tra_text_of(path), false))
        return add_regular_file(self->job, self->entry, path, status, true);
    tra_job_file index = {.file = {.name = path, .resembles_trace = true}, .is_optional = true};
    return tra_job_skip_or_fail(self->job, &index, &self->job->diagnostics,
                                add_listed_files(self, path));
}

static tra_error *walk_folder(walk *self, bool is_root)
{
    folder_listing listing = {0};
    tra_error *error = list_folder(self, is_root, &listing);
    if (!tra_text_ends_with(tra_buffer_text(&self->path), TRA_TEXT("/")))
        tra_buffer_add_byte(&self->path, '/');
    size_t folder_size = self->path.size;
    if (is_root)
        self->root_size = folder_size;
    for (size_t i = 0; i < listing.names.count; i++) {
        self->path.size = folder_size;
        tra_buffer_add_string(&self->path, listing.names.items[i]);
        tra_buffer_string(&self->path);
        if (!error)
            error = self->path.failed ? tra_error_memory() : tra_job_poll(self->job);
        if (!error)
            error = walk_entry(self, listing.names.items[i], &listing.statuses[i]);
        free(listing.names.items[i]);
    }
    free(listing.names.items);
    free(listing.statuses);
    return error;
}

static tra_error *add_folder(tra_job *job, size_t entry, const char *path,
                             const tra_file_status *status)
{
    walk self = {.job = job, .entry = entry};
    tra_buffer_add_string(&self.path, path);
    tra_buffer_string(&self.path);
    job->folders.items[entry] = strdup(path);
    bool is_first;
    tra_error *error = self.path.failed || !job->folders.items[entry]
                           ? tra_error_memory()
                           : first_visit(&self, status, &is_first);
    if (!error)
        error = walk_folder(&self, true);
    tra_file_status log = job->moved_log ? tra_path_status(job->moved_log) : (tra_file_status){0};
    if (!error && log.is_regular) {
        error = first_visit(&self, &log, &is_first);
        if (!error && is_first)
            error = add_regular_file(job, entry, job->moved_log, &log, true);
    }
    tra_buffer_free(&self.path);
    tra_pool_free(&self.seen);
    return error;
}

static tra_error *add_path(tra_job *job, size_t index, const tra_input_entry *entry)
{
    tra_file_status status = tra_path_status(entry->path);
    if (status.failure)
        return tra_error_system(entry->path, "open", status.failure);
    if (status.is_folder && entry->parts.count)
        return tra_error_new(TRA_ERROR_ARGUMENT, tra_in_file(entry->path),
                             "a folder has no parts of its own: give one of its files");
    if (status.is_folder)
        return add_folder(job, index, entry->path, &status);
    if (status.is_regular && !entry->parts.count &&
        tra_rocpd_may_be_index(tra_text_of(entry->path), true)) {
        walk self = {.job = job, .entry = index};
        tra_error *error = add_listed_files(&self, entry->path);
        tra_pool_free(&self.seen);
        return error;
    }
    /* A listed part may come from a folder's JSON file that proves, when read, to be no trace. */
    bool is_optional = entry->parts.count > 0;
    if (status.is_regular) {
        TRA_TRY(add_regular_file(job, index, entry->path, &status, is_optional));
    } else {
        int descriptor = open(entry->path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            return tra_error_system(entry->path, "open", errno);
        tra_source *source;
        TRA_TRY(tra_source_from_descriptor(entry->path, descriptor, true, &source));
        TRA_TRY(add_file(job, index, source, is_optional));
    }
    for (size_t i = 0; i < entry->parts.count; i++)
        if (!TRA_PUSH(&TRA_LAST(&job->files).parts, entry->parts.items[i]))
            return tra_error_memory();
    return NULL;
}

static tra_error *add_trace(tra_job *job, size_t entry, const tra_trace *trace)
{
    for (uint32_t i = 0; i < trace->files.count; i++) {
        if (!TRA_EXTEND(&job->files, job->files.count + 1))
            return tra_error_memory();
        TRA_LAST(&job->files).entry = entry;
        TRA_LAST(&job->files).file = (tra_file){.name = tra_trace_path(trace, i).data,
                                                .format = &tra_memory_format,
                                                .trace = trace,
                                                .trace_file = i};
    }
    return NULL;
}

tra_error *tra_job_walk_input(tra_job *job)
{
    if (!TRA_EXTEND(&job->folders, job->input->entries.count))
        return tra_error_memory();
    for (size_t i = 0; i < job->input->entries.count; i++) {
        const tra_input_entry *entry = &job->input->entries.items[i];
        TRA_TRY(entry->path    ? add_path(job, i, entry)
                : entry->trace ? add_trace(job, i, entry->trace)
                               : add_file(job, i, tra_source_share(entry->source), false));
    }
    return NULL;
}
