/* Recognising a database, and listing its parts. */
#include "formats/rocpd/rocpd.h"

#include "formats/rocpd/rpd.h"
#include "formats/rocpd/sdk.h"
#include "formats/sqlite/container.h"

enum {
    SLICE_ROWS = 65536,
    /* So many ids in a row are taken to mean that a slice's ids have no gaps. */
    DENSE_ROWS = 512,
};

/* The SDK's tables that tell a run. The metadata's own word on suffixes is often absent or a
 * placeholder. */
static const char *const run_tables[] = {"rocpd_kernel_dispatch", "rocpd_info_agent"};

static bool is_rpd(const tra_pool *tables)
{
    return tra_has_name(tables, "rocpd_op") || tra_has_name(tables, "rocpd_api");
}

/* Adds each run's suffix, unless `suffixes` is NULL. False if there is no run. */
static bool find_suffixes(const tra_pool *tables, tra_pool *suffixes)
{
    bool has_run = false;
    for (size_t i = 0; i < TRA_COUNT(run_tables); i++) {
        tra_text table = tra_text_of(run_tables[i]);
        for (uint32_t id = 1; id <= tra_pool_count(tables); id++) {
            tra_text name = tra_pool_text(tables, id);
            if (!tra_text_starts_with(name, table))
                continue;
            has_run = true;
            if (suffixes)
                tra_pool_add(suffixes, (tra_text){name.data + table.size, name.size - table.size});
        }
    }
    return has_run;
}

static bool recognize(const tra_pool *tables)
{
    return is_rpd(tables) || find_suffixes(tables, NULL);
}

static tra_error *find_runs(rocpd_file *file)
{
    if (is_rpd(&file->database->tables)) {
        file->family = &tra_rpd_family;
        tra_pool_add(&file->suffixes, TRA_TEXT(""));
    } else {
        file->family = &tra_sdk_family;
        find_suffixes(&file->database->tables, &file->suffixes);
    }
    size_t count = tra_pool_count(&file->suffixes);
    if (file->suffixes.failed || !TRA_EXTEND(&file->runs, count))
        return tra_error_memory();
    for (uint32_t i = 0; i < count; i++)
        file->runs.items[i].suffix = tra_pool_text(&file->suffixes, i + 1).data;
    return NULL;
}

typedef struct lister {
    tra_listing *listing;
    rocpd_file *file;
    tra_db_connection *connection;
    size_t run;
} lister;

static const char *find_table(const lister *self, const tra_pool *among, const char *table)
{
    return tra_db_find_table(among, table, self->file->runs.items[self->run].suffix);
}

/* Finds the rowid that is `skipped` rows on from `first`. Gives SQLITE_DONE if there is none. */
static int seek_row(const lister *self, const char *table, int64_t first, int skipped, int64_t *id)
{
    char *sql = sqlite3_mprintf("SELECT _rowid_ FROM \"%w\" NOT INDEXED WHERE _rowid_ >= %lld"
                                " ORDER BY _rowid_ LIMIT 1 OFFSET %d",
                                table, (long long)first, skipped);
    sqlite3_stmt *statement = NULL;
    int status = sql ? sqlite3_prepare_v2(self->connection->handle, sql, -1, &statement, NULL)
                     : SQLITE_NOMEM;
    if (status == SQLITE_OK)
        status = sqlite3_step(statement);
    if (status == SQLITE_ROW)
        *id = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return status;
}

/* Counting rows means reading them, which only gaps in the ids make necessary. Any fault makes this
 * slice the last, and is reported when it is read. */
static int64_t find_slice_end(const lister *self, const char *table, int64_t first)
{
    int64_t end;
    if (first >= INT64_MAX - SLICE_ROWS)
        return INT64_MAX;
    if (seek_row(self, table, first + SLICE_ROWS - DENSE_ROWS, DENSE_ROWS, &end) != SQLITE_ROW)
        return INT64_MAX;
    if (end == first + SLICE_ROWS)
        return end;
    return seek_row(self, table, first, SLICE_ROWS, &end) == SQLITE_ROW && end > first ? end
                                                                                       : INT64_MAX;
}

static tra_error *list_content(const lister *self, size_t number)
{
    const rocpd_content *content = self->file->family->contents[number];
    const char *table = NULL;
    int64_t first = INT64_MAX;
    for (const rocpd_table *const *each = content->tables; *each && !table; each++) {
        table = find_table(self, &self->file->database->tables, (*each)->query.table);
        if (table && seek_row(self, table, INT64_MIN, 0, &first) == SQLITE_DONE)
            table = NULL;
    }
    tra_part part = {.label = content->label,
                     .key = {(int64_t)self->run, (int64_t)number, INT64_MIN},
                     .is_slice = content->can_slice && self->listing->may_slice};
    while (table) {
        first = part.is_slice ? find_slice_end(self, table, first) : INT64_MAX;
        part.key[ROCPD_KEY_END_ROW] = first;
        if (!TRA_PUSH(&self->listing->parts, part))
            return tra_error_memory();
        part.key[ROCPD_KEY_FIRST_ROW] = first;
        if (first == INT64_MAX)
            break;
    }
    return NULL;
}

static void warn_of_absent_tables(const lister *self, const char *const *tables, bool is_expected)
{
    const tra_db *database = self->file->database;
    tra_diagnostics *diagnostics = self->listing->diagnostics;
    for (; *tables; tables++) {
        if (find_table(self, &database->views, *tables))
            tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(database->name),
                     "%s is a view and not a stored table, so it is left out", *tables);
        else if (is_expected && !find_table(self, &database->tables, *tables))
            tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, tra_in_file(database->name),
                     "table %s is missing", *tables);
    }
}

static tra_error *list_run(const lister *self)
{
    const rocpd_family *family = self->file->family;
    if (family->check)
        TRA_TRY(family->check(self->connection, self->file->runs.items[self->run].suffix));
    warn_of_absent_tables(self, family->expected_tables, true);
    warn_of_absent_tables(self, family->optional_tables, false);
    for (size_t i = 0; family->contents[i]; i++)
        TRA_TRY(list_content(self, i));
    return NULL;
}

static tra_error *list_parts(tra_listing *listing)
{
    rocpd_file *file = listing->file->shared = malloc(sizeof *file);
    if (!file)
        return tra_error_memory();
    *file = (rocpd_file){.database = listing->file->contents, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRA_TRY(tra_db_begin(listing));
    TRA_TRY(find_runs(file));
    if (!TRA_PUSH(&listing->parts, (tra_part){.label = "metadata", .key = {0, -1}}))
        return tra_error_memory();
    lister self = {.listing = listing, .file = file};
    tra_error *error = tra_db_connect(file->database, &self.connection);
    for (; !error && self.run < file->runs.count; self.run++)
        error = list_run(&self);
    if (!error)
        error = tra_db_image_check(&file->database->image);
    tra_db_disconnect(self.connection);
    /* Every file is listed before any is read, and there may be more than can be open at once. */
    tra_db_unload(file->database);
    for (size_t i = 1; i < listing->parts.count; i++)
        listing->parts.items[i].bytes =
            file->database->image.size / (int64_t)(listing->parts.count - 1);
    return error;
}

static void release(void *shared)
{
    rocpd_file *file = shared;
    for (size_t i = 0; i < file->runs.count; i++) {
        for (size_t which = 0; which < ROCPD_MOST_INDEXES; which++) {
            tra_db_index *index = file->runs.items[i].indexes[which];
            if (index)
                tra_db_index_release(index);
            free(index);
        }
    }
    tra_db_unload(file->database);
    tra_pool_free(&file->suffixes);
    pthread_mutex_destroy(&file->lock);
    free(file->runs.items);
    free(file);
}

const tra_format tra_rocpd_format = {.name = "rocpd",
                                     .run_choice = 1,
                                     .title = TRA_ROCPD_TITLE,
                                     .traits = TRA_TRAIT_NO_BUILD,
                                     .container = &tra_sqlite_container,
                                     .recognize_names = recognize,
                                     .list_parts = list_parts,
                                     .release = release,
                                     .open = tra_rocpd_open,
                                     .step = tra_rocpd_step,
                                     .close = tra_rocpd_close};

static bool recognize_compute(const tra_pool *tables)
{
    return tra_has_name(tables, "compute_kernel") || tra_has_name(tables, "compute_workload");
}

const tra_format tra_rocprof_compute_format = {
    .container = &tra_sqlite_container,
    .recognize_names = recognize_compute,
    .refusal = "this is an analysis database of rocprof-compute, which is not a trace; give the "
               "database that rocprofv3 --output-format rocpd writes"};

static bool recognize_first_rocprof(const tra_pool *tables)
{
    return tra_has_name(tables, "HIP") || tra_has_name(tables, "OPS") ||
           tra_has_name(tables, "COPY");
}

const tra_format tra_first_rocprof_format = {
    .container = &tra_sqlite_container,
    .recognize_names = recognize_first_rocprof,
    .refusal = "this is a database of the first rocprof; give the results.json beside it, or trace "
               "again with rocprofv3"};
