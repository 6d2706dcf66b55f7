#include "formats/sqlite/container.h"

#include "base/text.h"
#include "formats/sqlite/database.h"
#include "formats/sqlite/recognize.h"

static tra_error *list_names(tra_file *file, tra_text head, tra_pool *names)
{
    (void)head;
    tra_db *database = file->contents = malloc(sizeof *database);
    if (!database)
        return tra_error_memory();
    TRA_TRY(tra_db_open(database, file));
    tra_pool_import_all(names, &database->tables);
    return NULL;
}

static tra_error *refuse(const tra_file *file)
{
    const tra_db *database = file->contents;
    if (database->image.is_cut)
        return tra_db_error(database, SQLITE_CORRUPT);
    return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(file->name),
                         "this is a SQLite database with no rocpd tables; give an .rpd file, or a "
                         "database from rocprofv3 or rocprofiler-systems");
}

static void close_database(void *contents)
{
    tra_db_close(contents);
    free(contents);
}

const tra_container tra_sqlite_container = {.recognize = tra_sqlite_recognize,
                                            .is_companion = tra_sqlite_is_companion,
                                            .list_names = list_names,
                                            .refuse = refuse,
                                            .close = close_database};

static bool recognize_nsight(const tra_pool *tables)
{
    return tra_has_name(tables, "StringIds") &&
           (tra_has_name(tables, "CUPTI_ACTIVITY_KIND_KERNEL") ||
            tra_has_name(tables, "ThreadNames") || tra_has_name(tables, "NVTX_EVENTS"));
}

const tra_format tra_nsight_format = {
    .container = &tra_sqlite_container,
    .recognize_names = recognize_nsight,
    .refusal = "this is an export of NVIDIA's Nsight Systems, which is not read; for its kernels, "
               "give the output of: sqlite3 FILE \"select json_group_array(json_object('ph','X',"
               "'cat','kernel','name',value,'pid',deviceId,'tid',streamId,'ts',start/1e3,'dur',"
               "(end-start)/1e3)) from CUPTI_ACTIVITY_KIND_KERNEL join StringIds on "
               "id=demangledName\""};
