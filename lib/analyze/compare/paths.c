#include "base/paths.h"
#include "analyze/compare/comparison.h"
#include "base/text.h"

static void rename_key(tra_table *table, size_t column, size_t row, tra_text name)
{
    table->columns[column].ids[row] = tra_pool_add(&table->columns[column].texts, name);
    table->failed |= table->columns[column].texts.failed;
}

void tra_comparison_map_paths(tra_comparison *self, enum tra_compared side)
{
    const tra_options *options = self->options;
    tra_table *table = self->tables[side];
    tra_buffer mapped = {0};
    for (size_t i = 0; tra_pool_count(&options->path_map) && i < self->key_count; i++)
        for (size_t row = 0; table->columns[i].spec.style == TRA_AS_TEXT && row < table->row_count;
             row++)
            rename_key(table, i, row,
                       tra_path_map(&mapped, &options->path_map,
                                    tra_column_text(&table->columns[i], row)));
    table->failed |= mapped.failed;
    tra_buffer_free(&mapped);
}

/* How much of each path is the same in all rows, up to the last slash in that. */
static size_t common_folder(const tra_column *paths, size_t rows)
{
    tra_text common = rows ? tra_column_text(paths, 0) : TRA_NO_TEXT;
    for (size_t row = 1; row < rows; row++)
        while (!tra_text_starts_with(tra_column_text(paths, row), common))
            common.size--;
    while (common.size && common.data[common.size - 1] != '/')
        common.size--;
    return common.size;
}

/* The folder that is all of a side; absent if it is something else. */
static tra_text folder_of(const tra_input *input)
{
    const char *path = input->entries.count == 1 ? input->entries.items[0].path : NULL;
    return tra_text_of(path && tra_path_status(path).is_folder ? path : NULL);
}

/* Names a side's files from its folder down. Gives whether it is a single file instead. A build
 * folder's report has named its units so already. */
static bool drop_folder(tra_comparison *self, enum tra_compared side, size_t column)
{
    tra_table *table = self->tables[side];
    const tra_column *paths = &table->columns[column];
    tra_text folder = folder_of(self->inputs[side]);
    size_t common = common_folder(paths, table->row_count);
    bool is_one_file = table->row_count && !folder.data && !self->saved[side];
    if (self->build_table && (folder.data || self->saved[side]))
        return false;
    if (folder.data && common && tra_text_starts_with(tra_column_text(paths, 0), folder))
        common = (size_t)tra_min((int64_t)common,
                                 (int64_t)folder.size + !tra_text_ends_with(folder, TRA_TEXT("/")));
    for (size_t row = 0; row < table->row_count; row++) {
        rename_key(table, column, row, tra_text_after(tra_column_text(paths, row), common));
        is_one_file &= paths->ids[row] == paths->ids[0];
    }
    return is_one_file;
}

/* The two sides' folders differ by design. Two single files stand for each other, whatever they are
 * called. */
tra_error *tra_comparison_match_paths(tra_comparison *self)
{
    tra_table *before = self->tables[TRA_BEFORE], *after = self->tables[TRA_AFTER];
    int column = tra_table_find_column(before, self->build_table ? "unit" : "file");
    if (column < 0 || (size_t)column >= self->key_count)
        return NULL;
    bool are_single = drop_folder(self, TRA_BEFORE, (size_t)column);
    are_single &= drop_folder(self, TRA_AFTER, (size_t)column);
    for (size_t row = 0; are_single && row < before->row_count; row++)
        rename_key(before, (size_t)column, row, tra_column_text(&after->columns[column], 0));
    return tra_error_first(tra_table_status(before), tra_table_status(after));
}

/* The name of an entry that only this side has; otherwise absent. */
static tra_text lone_name(const tra_comparison *self, size_t entry, enum tra_compared side)
{
    const uint32_t *rows = self->pairs.items[entry].rows;
    return rows[!side] == TRA_NONE ? tra_key_text(self, side, self->key_count - 1, rows[side])
                                   : TRA_NO_TEXT;
}

/* Cuts two names down to the folders in which they differ. False unless both are left with one. */
static bool find_prefixes(tra_text names[TRA_SIDES])
{
    size_t same = 0;
    while (names[TRA_BEFORE].size && names[TRA_AFTER].size &&
           tra_text_equals(tra_path_base(names[TRA_BEFORE]), tra_path_base(names[TRA_AFTER]))) {
        if (names[TRA_BEFORE].size == 1 || names[TRA_AFTER].size == 1)
            return false;
        for (enum tra_compared side = TRA_BEFORE; side < TRA_SIDES; side++)
            names[side] = tra_path_folder(names[side]);
        same++;
    }
    for (enum tra_compared side = TRA_BEFORE; side < TRA_SIDES; side++) {
        const char *space =
            names[side].size ? memrchr(names[side].data, ' ', names[side].size) : NULL;
        names[side] =
            tra_text_after(names[side], space ? (size_t)(space + 1 - names[side].data) : 0);
    }
    return same && names[TRA_BEFORE].size && names[TRA_AFTER].size &&
           !tra_text_equals(names[TRA_BEFORE], names[TRA_AFTER]);
}

/* Two checkouts have different paths. Then most of what is gone is new again in another folder. The
 * system's headers stay, and may be most of all entries, so those are not counted. */
bool tra_comparison_suggest_path_map(const tra_comparison *self, tra_diagnostics *diagnostics)
{
    if (self->tables[TRA_BEFORE]->columns[self->key_count - 1].spec.style != TRA_AS_TEXT)
        return true;
    tra_pool bases = {0};
    tra_indexes new_entries = {0}; /* per base */
    bool ok = true;
    for (uint32_t i = 0; ok && i < self->pairs.count; i++)
        ok = tra_pool_add(&bases, tra_path_base(lone_name(self, i, TRA_AFTER))) <=
                 new_entries.count ||
             TRA_PUSH(&new_entries, i);
    tra_text example[TRA_SIDES] = {{0}};
    size_t gone = 0, moved = 0;
    for (size_t i = 0; ok && new_entries.items && i < self->pairs.count; i++) {
        tra_text names[TRA_SIDES] = {lone_name(self, i, TRA_BEFORE)};
        if (!tra_text_contains(names[TRA_BEFORE], TRA_TEXT("/")))
            continue;
        gone++;
        uint32_t base = tra_pool_find(&bases, tra_path_base(names[TRA_BEFORE]));
        names[TRA_AFTER] =
            base ? lone_name(self, new_entries.items[base - 1], TRA_AFTER) : TRA_NO_TEXT;
        if (find_prefixes(names) &&
            (moved++ == 0 || names[TRA_BEFORE].size < example[TRA_BEFORE].size))
            memcpy(example, names, sizeof names);
    }
    if (2 * moved > gone)
        tra_warn(
            diagnostics, TRA_DIAGNOSTIC_PATHS_DIFFER, TRA_NOWHERE,
            "most paths that are gone are new in another folder; if the sides are two checkouts, "
            "set 'path-map' to %.*s=%.*s",
            (int)example[TRA_BEFORE].size, example[TRA_BEFORE].data, (int)example[TRA_AFTER].size,
            example[TRA_AFTER].data);
    ok &= !bases.failed;
    tra_pool_free(&bases);
    free(new_entries.items);
    return ok;
}
