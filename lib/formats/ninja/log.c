#include "formats/ninja/log.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
/* The Unix time at which ninja's mtimes start on Windows. */
#define WINDOWS_EPOCH INT64_C(978296800)

enum {
    OLDEST_VERSION = 4,
    NEWEST_VERSION = 7,
    FULL_HASH_DIGITS = 16,
};

typedef struct fields {
    int64_t start_ms, end_ms, mtime;
    tra_text output, hash;
} fields;

static tra_error *read_header(tra_ninja_log *log, tra_place place, tra_text line,
                              tra_diagnostics *diagnostics)
{
    int64_t version;
    if (memchr(line.data, '\r', line.size))
        return tra_error_new(TRA_ERROR_DAMAGED, place,
                             "the ninja log's lines end in CR alone; convert them to LF");
    if (!tra_text_take_prefix(&line, TRA_TEXT(TRA_NINJA_SIGNATURE)) ||
        !tra_parse_int(line, &version))
        return tra_error_new(TRA_ERROR_DAMAGED, place, "the ninja log's header has no version");
    if (version < OLDEST_VERSION)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, place,
                             "ninja log version %" PRId64 " is too old; the oldest read is %d",
                             version, OLDEST_VERSION);
    if (version > NEWEST_VERSION)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_NEWER_VERSION, place,
                 "ninja log version %" PRId64 " is unknown, and is read as version %d", version,
                 NEWEST_VERSION);
    log->version = version;
    return NULL;
}

static bool is_hash(tra_text text)
{
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (!tra_is_digit(byte) && !((byte | ' ') >= 'a' && (byte | ' ') <= 'f'))
            return false;
    }
    return text.size > 0 && text.size <= FULL_HASH_DIGITS;
}

/* What is wrong with the row, or NULL. */
static const char *parse_row(tra_text line, int64_t version, fields *row)
{
    tra_text start = tra_text_take_until(&line, '\t'), end = tra_text_take_until(&line, '\t');
    tra_text mtime = tra_text_take_until(&line, '\t');
    row->output = tra_text_take_until(&line, '\t');
    if (!line.data)
        return "it lacks one of the five tab-separated fields";
    row->hash = version > NEWEST_VERSION ? tra_text_take_until(&line, '\t') : line;
    if (!tra_parse_int(tra_text_trim(start), &row->start_ms) ||
        !tra_parse_int(tra_text_trim(end), &row->end_ms) ||
        !tra_parse_int(tra_text_trim(mtime), &row->mtime))
        return "its start, end or mtime is not a whole number";
    if (row->start_ms < 0 || row->end_ms < row->start_ms || row->end_ms > UINT32_MAX)
        return "its start and end are out of order or out of range";
    if (row->output.size == 0)
        return "its output is empty";
    if (version > OLDEST_VERSION && version <= NEWEST_VERSION && !is_hash(row->hash))
        return "its last field is not a hash";
    return NULL;
}

/* The unit depends on ninja's release and platform, and shows only in the magnitude. */
static int64_t unix_nanoseconds(int64_t mtime)
{
    if (mtime >= SECOND / 10 && mtime < 8 * SECOND)
        return mtime * SECOND;
    if (mtime >= MILLISECOND * SECOND && mtime < 50 * MILLISECOND * SECOND)
        return mtime * 100 + WINDOWS_EPOCH * SECOND;
    return mtime >= SECOND / 10 * SECOND && mtime < 8 * SECOND * SECOND ? mtime : 0;
}

/* The command that a row with this output belongs to; NULL when out of memory. */
static tra_ninja_command *command_of(tra_ninja_log *log, const fields *row, uint32_t output)
{
    uint32_t hash = tra_pool_add(&log->hashes, row->hash);
    int64_t key[] = {row->start_ms, row->end_ms, hash};
    uint32_t identity = tra_pool_add(&log->identities, TRA_KEY(key));
    if (!hash || !identity || !TRA_EXTEND(&log->by_identity, (size_t)identity + 1))
        return NULL;
    uint32_t *latest = &log->by_identity.items[identity];
    /* A rerun can have the very same times, but no command lists an output twice. */
    if (*latest <= log->by_path.items[output]) {
        tra_ninja_command fresh = {.start = row->start_ms * MILLISECOND,
                                   .end = row->end_ms * MILLISECOND,
                                   .hash = hash,
                                   .first_row = TRA_NONE,
                                   .previous = TRA_NONE};
        if (!TRA_PUSH(&log->commands, fresh))
            return NULL;
        *latest = (uint32_t)log->commands.count;
    }
    return &log->commands.items[*latest - 1];
}

static bool add_row(tra_ninja_log *log, const fields *row)
{
    uint32_t output = tra_pool_add(&log->paths, row->output), index = (uint32_t)log->rows.count;
    if (!output || index == INT32_MAX || !TRA_EXTEND(&log->by_path, (size_t)output + 1) ||
        !TRA_PUSH(&log->rows, (tra_ninja_row){output, TRA_NONE}))
        return false;
    tra_ninja_command *command = command_of(log, row, output);
    if (!command)
        return false;
    if (command->first_row == TRA_NONE)
        command->first_row = index;
    else
        log->rows.items[command->last_row].next = index;
    command->last_row = index;
    command->mtime = tra_max(command->mtime, unix_nanoseconds(row->mtime));

    tra_output_type type = tra_output_type_of(row->output);
    if (type > command->type)
        command->type = type;
    uint32_t *writer = &log->by_path.items[output];
    if (*writer && (command->previous == TRA_NONE || *writer - 1 > command->previous))
        command->previous = *writer - 1;
    *writer = (uint32_t)(command - log->commands.items) + 1;
    return true;
}

tra_error *tra_ninja_log_add_line(tra_ninja_log *log, const tra_lines *lines, tra_text line,
                                  tra_diagnostics *diagnostics)
{
    tra_place place = tra_at_line(lines->path, lines->number);
    line = tra_text_trim(line);
    if (line.size == 0)
        return NULL;
    if (!log->version)
        return read_header(log, place, line, diagnostics);
    if (memchr(line.data, '\0', line.size)) {
        tra_warn(diagnostics,
                 lines->is_partial ? TRA_DIAGNOSTIC_TRUNCATED : TRA_DIAGNOSTIC_BAD_EVENT, place,
                 "a line is left out: it holds NUL bytes, as a crash leaves in place of rows");
        return NULL;
    }
    if (line.data[0] == '#')
        return NULL;
    fields row;
    const char *fault = parse_row(line, log->version, &row);
    /* Hashes are not padded, so only one of full length shows that the row is whole. */
    if (lines->is_partial && (fault || row.hash.size != FULL_HASH_DIGITS || !is_hash(row.hash)))
        tra_warn(diagnostics, TRA_DIAGNOSTIC_TRUNCATED, place,
                 "the last row has no newline, so it may be cut short; it is left out");
    else if (fault)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, place, "a row is left out: %s", fault);
    else if (!add_row(log, &row))
        return tra_error_memory();
    return NULL;
}

/* samurai writes 0 for every start and end. In ninja's own logs only the first command of a run can
 * end at 0, so it stands between commands that have times. */
static bool is_untimed(const tra_ninja_log *log, size_t index, bool follows_zero)
{
    const tra_ninja_command *commands = log->commands.items;
    return commands[index].end == 0 &&
           (follows_zero || index + 1 == log->commands.count || commands[index + 1].end == 0);
}

int64_t tra_ninja_log_drop_untimed(tra_ninja_log *log)
{
    size_t count = log->commands.count;
    uint32_t *places = malloc((count + 1) * sizeof *places), kept = 0;
    if (!places)
        return -1;
    tra_ninja_command *commands = log->commands.items;
    bool follows_zero = false;
    for (size_t i = 0; i < count; i++) {
        places[i] = is_untimed(log, i, follows_zero) ? TRA_NONE : kept++;
        follows_zero = commands[i].end == 0;
    }
    for (size_t i = 0; kept < count && i < count; i++) {
        if (commands[i].previous != TRA_NONE)
            commands[i].previous = places[commands[i].previous];
        if (places[i] != TRA_NONE)
            commands[places[i]] = commands[i];
    }
    free(places);
    log->commands.count = kept;
    return (int64_t)(count - kept);
}

void tra_ninja_log_free(tra_ninja_log *log)
{
    tra_pool_free(&log->paths);
    tra_pool_free(&log->hashes);
    tra_pool_free(&log->identities);
    free(log->rows.items);
    free(log->commands.items);
    free(log->by_identity.items);
    free(log->by_path.items);
    *log = (tra_ninja_log){0};
}
