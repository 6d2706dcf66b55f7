#include "base/diagnostics.h"

#include "base/escape.h"

#include <inttypes.h>

enum gravity {
    NOTE,
    WARNING,
    DATA_LOST
};

enum {
    /* How far back a repeat is looked for. A miss is mended by tra_diagnostics_settle(). */
    RECENT_ENTRIES = 64
};

static const struct {
    const char *name;
    enum gravity gravity;
} kinds[] = {
    [TRA_DIAGNOSTIC_TRUNCATED] = {"truncated", DATA_LOST},
    [TRA_DIAGNOSTIC_DAMAGED] = {"damaged", DATA_LOST},
    [TRA_DIAGNOSTIC_BAD_EVENT] = {"bad_event", DATA_LOST},
    [TRA_DIAGNOSTIC_UNREADABLE_FILE] = {"unreadable_file", DATA_LOST},
    [TRA_DIAGNOSTIC_SKIPPED_FILE] = {"skipped_file", NOTE},
    [TRA_DIAGNOSTIC_EMPTY] = {"empty", WARNING},
    [TRA_DIAGNOSTIC_UNCLOSED] = {"unclosed", WARNING},
    [TRA_DIAGNOSTIC_ORPHAN_END] = {"orphan_end", WARNING},
    [TRA_DIAGNOSTIC_MISMATCHED] = {"mismatched", WARNING},
    [TRA_DIAGNOSTIC_OVERLAP] = {"overlap", NOTE},
    [TRA_DIAGNOSTIC_AMBIGUOUS] = {"ambiguous", NOTE},
    [TRA_DIAGNOSTIC_ASSUMED] = {"assumed", WARNING},
    [TRA_DIAGNOSTIC_NEWER_VERSION] = {"newer_version", WARNING},
    [TRA_DIAGNOSTIC_MAYBE_CUT] = {"maybe_cut", WARNING},
    [TRA_DIAGNOSTIC_RUNS] = {"runs", NOTE},
    [TRA_DIAGNOSTIC_MISSING_METRIC] = {"missing_metric", WARNING},
    [TRA_DIAGNOSTIC_DEVICE_MAP] = {"device_map", WARNING},
    [TRA_DIAGNOSTIC_APPROXIMATE] = {"approximate", NOTE},
    [TRA_DIAGNOSTIC_UNAVAILABLE] = {"unavailable", NOTE},
    [TRA_DIAGNOSTIC_NO_MATCH] = {"no_match", WARNING},
    [TRA_DIAGNOSTIC_OVERFLOW] = {"overflow", WARNING},
    [TRA_DIAGNOSTIC_OUTPUT_ADJUSTED] = {"output_adjusted", NOTE},
    [TRA_DIAGNOSTIC_OUTPUT_REDUCED] = {"output_reduced", WARNING},
    [TRA_DIAGNOSTIC_MENDED] = {"mended", DATA_LOST},
    [TRA_DIAGNOSTIC_OWN_TIMELINE] = {"own_timeline", NOTE},
    [TRA_DIAGNOSTIC_NO_TIME] = {"no_time", DATA_LOST},
    [TRA_DIAGNOSTIC_NO_ARGUMENT] = {"no_argument", WARNING},
    [TRA_DIAGNOSTIC_NOT_A_NUMBER] = {"not_a_number", WARNING},
    [TRA_DIAGNOSTIC_NO_RANK] = {"no_rank", WARNING},
    [TRA_DIAGNOSTIC_UNALIGNED_BINS] = {"unaligned_bins", WARNING},
    [TRA_DIAGNOSTIC_UNMATCHED] = {"unmatched", NOTE},
    [TRA_DIAGNOSTIC_REPEATED_LINK] = {"repeated_link", WARNING},
    [TRA_DIAGNOSTIC_GPUS_BY_RANK] = {"gpus_by_rank", NOTE},
    [TRA_DIAGNOSTIC_RENAMED_TRACK] = {"renamed_track", NOTE},
    [TRA_DIAGNOSTIC_ROUNDED_COUNTER] = {"rounded_counter", WARNING},
    [TRA_DIAGNOSTIC_AGENT_NUMBERS] = {"agent_numbers", WARNING},
    [TRA_DIAGNOSTIC_COUNTERS_ONLY] = {"counters_only", WARNING},
    [TRA_DIAGNOSTIC_MIXED_RANKS] = {"mixed_ranks", WARNING},
    [TRA_DIAGNOSTIC_CLOCK_VIOLATION] = {"clock_violation", WARNING},
    [TRA_DIAGNOSTIC_RANKS_SHIFTED] = {"ranks_shifted", NOTE},
    [TRA_DIAGNOSTIC_UNMATCHED_MESSAGE] = {"unmatched_message", WARNING},
    [TRA_DIAGNOSTIC_INCOMPLETE_COLLECTIVE] = {"incomplete_collective", WARNING},
    [TRA_DIAGNOSTIC_MISSING_RANK] = {"missing_rank", WARNING},
    [TRA_DIAGNOSTIC_NO_MPI] = {"no_mpi", WARNING},
    [TRA_DIAGNOSTIC_UNUSED_RECORDS] = {"unused_records", NOTE},
    [TRA_DIAGNOSTIC_RECORDING_OFF] = {"recording_off", NOTE},
    [TRA_DIAGNOSTIC_DAMAGED_GRAPH] = {"damaged_graph", DATA_LOST},
    [TRA_DIAGNOSTIC_GRAPH_CYCLE] = {"graph_cycle", WARNING},
    [TRA_DIAGNOSTIC_FOREIGN_LOG] = {"foreign_log", WARNING},
    [TRA_DIAGNOSTIC_LEFT_OVER_TRACE] = {"left_over_trace", NOTE},
    [TRA_DIAGNOSTIC_UNTIMED_COMMAND] = {"untimed_command", NOTE},
    [TRA_DIAGNOSTIC_UNREAD_FILE] = {"unread_file", NOTE},
    [TRA_DIAGNOSTIC_SOURCE_MISSING] = {"source_missing", NOTE},
    [TRA_DIAGNOSTIC_RELATIVE_PATHS] = {"relative_paths", WARNING},
    [TRA_DIAGNOSTIC_PATHS_DIFFER] = {"paths_differ", WARNING},
    [TRA_DIAGNOSTIC_UNSTEADY_COUNTS] = {"unsteady_counts", WARNING},
    [TRA_DIAGNOSTIC_SAME_RUN] = {"same_run", NOTE},
    [TRA_DIAGNOSTIC_DOUBTFUL_COLLECTIVE] = {"doubtful_collective", WARNING},
};

const char *tra_diagnostic_name(int32_t code)
{
    return kinds[code].name;
}

bool tra_diagnostic_is_note(int32_t code)
{
    return kinds[code].gravity == NOTE;
}

static void free_entry(tra_diagnostic *entry)
{
    free(entry->path);
    free(entry->cause);
}

/* Skipped files are counted in one line, whatever their paths. */
static bool repeats(const tra_diagnostic *entry, int32_t code, const char *format, const char *path)
{
    return entry->code == code && (code == TRA_DIAGNOSTIC_SKIPPED_FILE ||
                                   (strcmp(entry->format, format) == 0 &&
                                    tra_text_equals(tra_text_of(entry->path), tra_text_of(path))));
}

static void add_copy(tra_diagnostics *list, tra_diagnostic entry, const char *path,
                     const char *cause)
{
    entry.path = path ? strdup(path) : NULL;
    entry.cause = strdup(cause);
    if ((path && !entry.path) || !entry.cause || !TRA_PUSH(&list->entries, entry)) {
        free_entry(&entry);
        list->failed = true;
    }
}

void tra_warn_times(tra_diagnostics *list, int64_t count, int32_t code, tra_place place,
                    const char *format, ...)
{
    if (count <= 0)
        return;
    for (size_t back = 1; back <= list->entries.count && back <= RECENT_ENTRIES; back++) {
        tra_diagnostic *entry = &list->entries.items[list->entries.count - back];
        if (entry->file == SIZE_MAX && repeats(entry, code, format, place.path)) {
            entry->count += count;
            return;
        }
    }
    tra_buffer cause = {0};
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(&cause, format, values);
    va_end(values);
    tra_diagnostic entry = {.code = code,
                            .format = format,
                            .count = count,
                            .offset = place.offset,
                            .line = place.line,
                            .file = SIZE_MAX,
                            .part = list->entries.count};
    add_copy(list, entry, place.path, tra_buffer_string(&cause));
    list->failed |= cause.failed;
    tra_buffer_free(&cause);
}

void tra_note_unused(tra_diagnostics *list, int64_t count, const char *path, const char *kind)
{
    if (count > 0)
        add_copy(list,
                 (tra_diagnostic){.code = TRA_DIAGNOSTIC_UNUSED_RECORDS,
                                  .format = kind,
                                  .count = count,
                                  .offset = TRA_NULL_INT,
                                  .line = TRA_NULL_INT,
                                  .file = SIZE_MAX,
                                  .part = list->entries.count},
                 path, "");
}

void tra_diagnostics_absorb(tra_diagnostics *into, tra_diagnostics *from, size_t file, size_t part)
{
    into->failed |= from->failed;
    for (size_t i = 0; i < from->entries.count; i++) {
        tra_diagnostic *entry = &from->entries.items[i];
        entry->file = file;
        entry->part = part;
        if (!TRA_PUSH(&into->entries, *entry)) {
            free_entry(entry);
            into->failed = true;
        }
    }
    from->entries.count = 0;
    from->failed = false;
}

void tra_diagnostics_copy(tra_diagnostics *into, const tra_diagnostics *from)
{
    into->failed |= from->failed;
    for (size_t i = 0; i < from->entries.count; i++) {
        const tra_diagnostic *entry = &from->entries.items[i];
        add_copy(into, *entry, entry->path, entry->cause);
    }
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_entries(const void *left, const void *right)
{
    const tra_diagnostic *a = left, *b = right;
    bool skipped = a->code == TRA_DIAGNOSTIC_SKIPPED_FILE;
    int order = (b->code == TRA_DIAGNOSTIC_SKIPPED_FILE) - skipped;
    if (!order)
        order = compare_sizes(a->file, b->file);
    if (!order)
        order = tra_compare_int(a->code, b->code);
    if (!order)
        order = strcmp(a->format, b->format);
    if (!order)
        order = tra_text_compare(tra_text_of(a->path), tra_text_of(b->path));
    return order ? order : compare_sizes(a->part, b->part);
}

/* A note of unused records has no words until all its kinds are counted. */
static void unite_unused(tra_diagnostics *list)
{
    tra_diagnostic *entries = list->entries.items;
    size_t kept = 0;
    for (size_t i = 0; i < list->entries.count; i++) {
        tra_diagnostic entry = entries[i], *last = kept ? &entries[kept - 1] : NULL;
        if (entry.code != TRA_DIAGNOSTIC_UNUSED_RECORDS || entry.cause[0]) {
            entries[kept++] = entry;
            continue;
        }
        bool continues = last && last->code == entry.code && last->file == entry.file;
        tra_buffer cause = {0};
        tra_buffer_format(&cause, "%s%s %" PRId64 " of %s",
                          continues ? last->cause : "records that are not used",
                          continues ? "," : ":", entry.count, entry.format);
        tra_buffer_string(&cause);
        list->failed |= cause.failed;
        if (cause.failed) {
            tra_buffer_free(&cause);
        } else {
            free(entry.cause);
            entry.cause = cause.data;
        }
        if (continues) {
            entry.count += last->count;
            free_entry(last);
        }
        kept += !continues;
        entries[kept - 1] = entry;
    }
    list->entries.count = kept;
}

void tra_diagnostics_settle(tra_diagnostics *list)
{
    tra_diagnostic *entries = list->entries.items;
    if (list->entries.count == 0)
        return;
    qsort(entries, list->entries.count, sizeof *entries, compare_entries);
    size_t kept = 1;
    for (size_t i = 1; i < list->entries.count; i++) {
        if (repeats(&entries[kept - 1], entries[i].code, entries[i].format, entries[i].path)) {
            entries[kept - 1].count += entries[i].count;
            free_entry(&entries[i]);
        } else {
            entries[kept++] = entries[i];
        }
    }
    list->entries.count = kept;
    unite_unused(list);
}

static tra_place place_of(const tra_diagnostic *entry)
{
    return (tra_place){entry->path, entry->offset, entry->line};
}

tra_error *tra_diagnostics_strict_error(const tra_diagnostics *list)
{
    for (size_t i = 0; i < list->entries.count; i++) {
        const tra_diagnostic *entry = &list->entries.items[i];
        if (kinds[entry->code].gravity == DATA_LOST)
            return tra_error_new(TRA_ERROR_DAMAGED, place_of(entry),
                                 "%s (refused: reading is strict)", entry->cause);
    }
    return NULL;
}

void tra_diagnostic_print(tra_buffer *out, const tra_diagnostic *entry)
{
    bool skipped = entry->code == TRA_DIAGNOSTIC_SKIPPED_FILE;
    if (skipped && entry->count == 1)
        tra_buffer_add_string(out, "skipped 1 file: ");
    else if (skipped)
        tra_buffer_format(out, "skipped %" PRId64 " files, such as ", entry->count);
    tra_escape_place(out, place_of(entry));
    tra_escape_terminal(out, tra_text_of(entry->cause));
    if (entry->count > 1 && !skipped && entry->code != TRA_DIAGNOSTIC_UNUSED_RECORDS)
        tra_buffer_format(out, " (%" PRId64 " such cases in all)", entry->count);
}

void tra_diagnostics_free(tra_diagnostics *list)
{
    for (size_t i = 0; i < list->entries.count; i++)
        free_entry(&list->entries.items[i]);
    TRA_VECTOR_FREE(&list->entries);
    list->failed = false;
}
