/* A command's mtime falls between its start and its end, so it bounds when its run was launched.
 * Runs never overlap in real time. Those two facts are all that the mtime rule rests on. */
#include "formats/ninja/runs.h"

#include "base/sort.h"

#define SECOND INT64_C(1000000000)
/* File times lag the clock by a tick of the kernel. */
#define CLOCK_LAG (SECOND / 50)
/* How far the launch times that one run's commands imply may differ. */
#define LAUNCH_SPREAD (SECOND / 10)
/* How much longer than last time ninja may take to start its first command. */
#define STARTUP_SPREAD (2 * SECOND)

/* When a command's run can have been launched. */
typedef struct launch {
    int64_t earliest, latest, tolerance;
} launch;

/* From version 6 on the mtime is usually the command's start; before, it is near the end. */
static bool logs_start_times(const tra_ninja_log *log)
{
    return log->version >= 6;
}

static bool is_coarse(const tra_ninja_command *command)
{
    return command->mtime % SECOND == 0;
}

static launch launch_of(const tra_ninja_command *command)
{
    int64_t rounding = is_coarse(command) ? SECOND : 0;
    return (launch){command->mtime - command->end, command->mtime - command->start + rounding,
                    LAUNCH_SPREAD + rounding};
}

/* Before version 6, a copy or a generator may leave its output with an older time. */
static bool has_fresh_mtime(const tra_ninja_log *log, const tra_ninja_command *command)
{
    return command->mtime && (logs_start_times(log) || command->type >= TRA_OUTPUT_ARCHIVE);
}

static bool fits(const tra_ninja_log *log, const tra_ninja_run *run,
                 const tra_ninja_command *command)
{
    launch when = launch_of(command);
    if (when.latest + CLOCK_LAG < run->busy_until || when.latest <= run->latest + when.tolerance)
        return true;
    if (!logs_start_times(log))
        return when.earliest <= tra_max(run->earliest, run->latest) + LAUNCH_SPREAD;
    /* The mtime is near the end after all for a restat rule, which a compile is not, and for every
     * command after `ninja -t restat`. A long command of the next run can look the same, so the
     * agreement must be close. */
    int64_t tolerance = when.tolerance - LAUNCH_SPREAD + 2 * CLOCK_LAG;
    return llabs(when.earliest - run->earliest) <= tolerance ||
           (command->type != TRA_OUTPUT_OBJECT && llabs(when.earliest - run->latest) <= tolerance);
}

static void date_run(const tra_ninja_log *log, tra_ninja_run *run, const tra_ninja_command *command)
{
    launch when = launch_of(command);
    run->earliest = run->is_dated ? tra_max(run->earliest, when.earliest) : when.earliest;
    run->latest = run->is_dated ? tra_min(run->latest, when.latest) : when.latest;
    run->busy_until = tra_max(run->busy_until, command->mtime);
    run->is_dated = true;
    if (is_coarse(command) || !has_fresh_mtime(log, command))
        return;
    if (logs_start_times(log))
        run->origin = run->latest;
    else
        run->origin = tra_max(run->origin, when.earliest);
}

static bool open_run(tra_ninja_runs *runs)
{
    return TRA_PUSH(&runs->list, (tra_ninja_run){.first_start = INT64_MAX, .origin = TRA_NULL_INT});
}

static void assign(tra_ninja_runs *runs, size_t index, tra_ninja_command *command)
{
    tra_ninja_run *run = &runs->list.items[index];
    run->first_start = tra_min(run->first_start, command->start);
    run->last_end = tra_max(run->last_end, command->end);
    command->run = (uint32_t)index;
}

/* How many leading commands must be told apart by mtime. Rewriting leaves one row per output, so it
 * cannot reach past the first repeat. */
static size_t count_rewritten(const tra_ninja_log *log)
{
    const tra_ninja_command *commands = log->commands.items;
    int64_t busy_until = 0, launched_after = 0;
    bool is_reordered = false;
    size_t count = 0;
    for (; count < log->commands.count && commands[count].previous == TRA_NONE; count++) {
        const tra_ninja_command *command = &commands[count];
        if (!command->mtime)
            continue;
        launch when = launch_of(command);
        bool looks_new = count && command->end < commands[count - 1].end;
        is_reordered |= looks_new && when.latest + CLOCK_LAG < busy_until;
        busy_until = tra_max(busy_until, command->mtime);
        if (has_fresh_mtime(log, command)) {
            is_reordered |= when.latest + SECOND / 2 < launched_after;
            launched_after = tra_max(launched_after, when.earliest);
        }
    }
    return is_reordered ? count : 0;
}

static inline bool launched_before(const void *context, uint32_t a, uint32_t b)
{
    const tra_ninja_command *commands = context;
    return launch_of(&commands[a]).latest < launch_of(&commands[b]).latest;
}

/* A command without an mtime has no output file, so it reruns whenever it is asked for: it goes to
 * the last run if that lasted long enough, and otherwise to the longest. */
static void place_undated(tra_ninja_log *log, tra_ninja_runs *runs, size_t count)
{
    size_t longest = 0, last = runs->list.count - 1;
    for (size_t i = 0; i <= last; i++)
        if (runs->list.items[i].last_end >= runs->list.items[longest].last_end)
            longest = i;
    int64_t reach = runs->list.items[last].last_end + LAUNCH_SPREAD;
    for (size_t i = 0; i < count; i++) {
        tra_ninja_command *command = &log->commands.items[i];
        if (!command->mtime)
            assign(runs, command->start <= reach ? last : longest, command);
    }
}

/* The latest launch that a command allows lies within its own run, so in that order each run's
 * commands are together. */
static bool split_by_mtime(tra_ninja_log *log, tra_ninja_runs *runs, size_t count)
{
    uint32_t *order = tra_indexes_up_to(count);
    bool ok = order && tra_sort_indexes(order, count, launched_before, log->commands.items);
    for (size_t i = 0; ok && i < count; i++) {
        tra_ninja_command *command = &log->commands.items[order[i]];
        if (!command->mtime)
            continue;
        if (!runs->list.count || !fits(log, &TRA_LAST(&runs->list), command))
            ok = open_run(runs);
        if (ok) {
            assign(runs, runs->list.count - 1, command);
            date_run(log, &TRA_LAST(&runs->list), command);
        }
    }
    free(order);
    if (ok)
        place_undated(log, runs, count);
    return ok;
}

static bool starts_run(const tra_ninja_log *log, tra_ninja_runs *runs, size_t index)
{
    const tra_ninja_command *commands = log->commands.items, *command = &commands[index];
    size_t current = runs->list.count - 1;
    const tra_ninja_run *run = &runs->list.items[current];
    if (command->previous < index && commands[command->previous].run == current)
        return true;
    bool by_order = commands[index - 1].run != current || command->end < commands[index - 1].end;
    if (!run->is_dated || !has_fresh_mtime(log, command))
        return by_order;
    launch when = launch_of(command);
    bool by_mtime;
    if (by_order) /* unless it was launched while this run was going, and not before */
        by_mtime = when.latest + CLOCK_LAG >= run->busy_until ||
                   when.latest + when.tolerance < run->earliest;
    else /* a jump of the clock late in a run is a suspended machine */
        by_mtime = !fits(log, run, command) && command->start < run->first_start + STARTUP_SPREAD;
    runs->used_mtimes |= by_mtime != by_order;
    return by_mtime;
}

static bool split_by_order(tra_ninja_log *log, tra_ninja_runs *runs, size_t first)
{
    for (size_t i = first; i < log->commands.count; i++) {
        tra_ninja_command *command = &log->commands.items[i];
        if ((i == 0 || starts_run(log, runs, i)) && !open_run(runs))
            return false;
        assign(runs, runs->list.count - 1, command);
        if (has_fresh_mtime(log, command))
            date_run(log, &TRA_LAST(&runs->list), command);
    }
    return true;
}

bool tra_ninja_find_runs(tra_ninja_log *log, tra_ninja_runs *runs)
{
    size_t rewritten = count_rewritten(log);
    runs->is_rewritten = rewritten > 0;
    return (!rewritten || split_by_mtime(log, runs, rewritten)) &&
           split_by_order(log, runs, rewritten);
}
