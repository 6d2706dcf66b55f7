#include "write/timeline/units.h"

#include "analyze/build/join.h"
#include "base/sort.h"
#include "model/arguments.h"

/* A log's origin is worked out from file times, which may count whole seconds. */
#define ORIGIN_ERROR_NS INT64_C(2000000000)

typedef struct matching {
    tra_job *job;
    const tra_trace *trace;
    const tra_indexes *sources;
    tra_units *units;
    uint32_t log; /* the file that `join` serves */
    tra_join join;
    struct tally {
        int64_t count;
        const char *example;
    } stale, unmatched, kept;
} matching;

bool tra_is_build_log(const char *format)
{
    return format && strcmp(format, "ninja") == 0;
}

static bool is_compiler_root(const tra_trace *trace, const tra_span *span)
{
    tra_text name = tra_trace_name(trace, span->name);
    return tra_text_equals(name, TRA_TEXT("ExecuteCompiler")) ||
           tra_text_equals(name, TRA_TEXT("ExecuteLinker"));
}

static void survey_track(const tra_trace *trace, uint32_t index, tra_unit *unit)
{
    const tra_track *track = &trace->tracks.items[index];
    if (track->is_overlay && track->count && unit->overlay_track == TRA_NONE)
        unit->overlay_track = index;
    for (size_t i = track->first; i < track->first + track->count; i++) {
        const tra_span *span = &trace->spans.items[i];
        unit->first = tra_min(unit->first, span->start);
        unit->last = tra_max(unit->last, span->end);
        if (span->depth == 0 && unit->main_track == TRA_NONE && !track->is_overlay &&
            is_compiler_root(trace, span))
            unit->main_track = index;
    }
}

static void survey(const tra_trace *trace, tra_unit *units)
{
    for (size_t i = 0; i < trace->files.count; i++)
        units[i] = (tra_unit){.main_track = TRA_NONE,
                              .overlay_track = TRA_NONE,
                              .first = INT64_MAX,
                              .last = INT64_MIN};
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        survey_track(trace, i, &units[trace->tracks.items[i].file]);
    /* No compiler writes samples, so such a file holds more than one compile. */
    for (size_t i = 0; i < trace->series.count; i++)
        units[trace->series.items[i].file].main_track = TRA_NONE;
}

static bool command_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_span *spans = context;
    return spans[left].start < spans[right].start;
}

static tra_error *use_log(matching *self, uint32_t log)
{
    if (self->log == log)
        return NULL;
    const tra_trace *trace = self->trace;
    const tra_trace_file *file = &trace->files.items[log];
    self->log = log;
    tra_join_free(&self->join);
    tra_join_set_log(&self->join, tra_trace_path(trace, log));
    if (file->end_span <= file->first_span)
        return NULL;
    const tra_span *commands = trace->spans.items + file->first_span;
    size_t count = file->end_span - file->first_span;
    uint32_t *order = tra_indexes_up_to(count);
    bool ok = order && tra_sort_indexes(order, count, command_before, commands);
    for (size_t i = 0; ok && i < count; i++)
        tra_join_add_command(&self->join, trace, &commands[order[i]],
                             (uint32_t)file->first_span + order[i]);
    free(order);
    return ok ? NULL : tra_error_memory();
}

/* Where the unit starts on the log's clock, if both have an origin. */
static bool find_start(const matching *self, uint32_t file, const tra_span *command,
                       tra_int128 *start)
{
    const tra_trace *trace = self->trace;
    int64_t own_origin = trace->files.items[file].origin_ns;
    int64_t origin = trace->files.items[self->log].origin_ns, offset = 0;
    /* With several runs end to end, each has an origin of its own. */
    tra_text arguments = tra_trace_text(trace, command ? command->arguments : 0);
    tra_argument found;
    if (tra_arguments_find(arguments, TRA_TEXT("run_origin_ns"), &found))
        origin = found.integer;
    if (tra_arguments_find(arguments, TRA_TEXT("run_offset_ns"), &found))
        offset = found.integer;
    *start = (tra_int128)own_origin + self->units->of_file.items[file].first - origin + offset;
    return own_origin != TRA_NULL_INT && origin != TRA_NULL_INT;
}

/* False if the command cannot have written the trace. */
static bool place(const matching *self, uint32_t file, uint32_t index)
{
    tra_unit *unit = &self->units->of_file.items[file];
    const tra_span *command = &self->trace->spans.items[index];
    if ((tra_int128)unit->last - unit->first > tra_span_length(command))
        return false;
    tra_int128 start;
    unit->is_timed = find_start(self, file, command, &start);
    /* Ninja's restat tool moves a command's file time from its start to its end. */
    tra_int128 error = (tra_int128)ORIGIN_ERROR_NS + tra_span_length(command);
    if (unit->is_timed &&
        (start < command->start - error || start > command->end + error || !tra_fits_int(start)))
        return false;
    unit->fate = TRA_UNIT_INSIDE;
    unit->command = index;
    unit->start = unit->is_timed ? (int64_t)start : command->start;
    return true;
}

static void count(struct tally *tally, const matching *self, uint32_t file)
{
    if (tally->count++ == 0)
        tally->example = tra_trace_path(self->trace, file).data;
}

static const tra_job_file *source_of(const matching *self, size_t file)
{
    return &self->job->files.items[self->sources->items[file]];
}

static tra_error *match(matching *self, uint32_t file)
{
    tra_unit *units = self->units->of_file.items;
    uint32_t command = tra_join_find(&self->join, tra_trace_path(self->trace, file));
    if (tra_join_failed(&self->join))
        return tra_error_memory();
    if (command != TRA_NONE && place(self, file, command))
        return TRA_PUSH(&self->units->placed, file) ? NULL : tra_error_memory();
    tra_int128 start;
    bool ran_meanwhile = find_start(self, file, NULL, &start) && start >= units[self->log].first &&
                         start < units[self->log].last;
    if (ran_meanwhile || !source_of(self, file)->is_optional) {
        count(&self->kept, self, file);
    } else {
        units[file].fate = TRA_UNIT_LEFT_OUT;
        count(command == TRA_NONE ? &self->unmatched : &self->stale, self, file);
    }
    return NULL;
}

static uint32_t first_log(const tra_trace *trace, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (tra_is_build_log(trace->files.items[i].format))
            return (uint32_t)i;
    return TRA_NONE;
}

/* A trace goes with the log of its own folder, or failing that with the input's first. */
static tra_error *match_all(matching *self)
{
    const tra_trace *trace = self->trace;
    uint32_t fallback = first_log(trace, 0, trace->files.count);
    for (size_t first = 0, end = 0; fallback != TRA_NONE && end < trace->files.count; first = end) {
        while (end < trace->files.count &&
               source_of(self, end)->entry == source_of(self, first)->entry)
            end++;
        uint32_t log = first_log(trace, first, end);
        for (size_t i = first; i < end; i++) {
            if (self->units->of_file.items[i].main_track == TRA_NONE ||
                tra_is_build_log(trace->files.items[i].format))
                continue;
            TRA_TRY(use_log(self, log == TRA_NONE ? fallback : log));
            TRA_TRY(match(self, (uint32_t)i));
        }
    }
    return NULL;
}

static bool unit_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_unit *units = context, *a = &units[left], *b = &units[right];
    return a->command != b->command ? a->command < b->command : a->start < b->start;
}

/* Moves each unit the least that puts it within its command, and after the one before it. */
static void fit_into_commands(tra_units *units, const tra_trace *trace)
{
    uint32_t current = TRA_NONE;
    int64_t free_from = 0;
    tra_int128 running_until = 0; /* as the origins have it */
    for (size_t i = 0; i < units->placed.count; i++) {
        tra_unit *unit = &units->of_file.items[units->placed.items[i]];
        const tra_span *command = &trace->spans.items[unit->command];
        if (current != unit->command) {
            current = unit->command;
            free_from = command->start;
            running_until = INT64_MIN;
        }
        int64_t length = unit->last - unit->first, latest = command->end - length;
        if (free_from > latest || (unit->is_timed && unit->start < running_until)) {
            unit->fate = TRA_UNIT_BESIDE;
            unit->start = tra_min(tra_max(unit->start, command->start), latest);
            continue;
        }
        running_until = (tra_int128)unit->start + length;
        unit->start = tra_min(tra_max(unit->start, free_from), latest);
        free_from = unit->start + length;
    }
}

static void report(const matching *self)
{
    tra_diagnostics *list = &self->job->diagnostics;
    tra_warn_times(list, self->stale.count, TRA_DIAGNOSTIC_OUTPUT_REDUCED,
                   tra_in_file(self->stale.example),
                   "left out: it is from another run, as it does not fit the times of its command");
    tra_warn_times(list, self->unmatched.count, TRA_DIAGNOSTIC_OUTPUT_REDUCED,
                   tra_in_file(self->unmatched.example), "left out: no command of %s wrote it",
                   self->job->options.run == TRA_RUN_ALL ? "the log" : "the chosen run");
    tra_warn_times(list, self->kept.count, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED,
                   tra_in_file(self->kept.example),
                   "it fits no command of the log, and is shown on tracks of its own");
}

tra_error *tra_units_find(tra_units *units, tra_job *job, const tra_trace *trace,
                          const tra_indexes *sources)
{
    if (!TRA_EXTEND(&units->of_file, trace->files.count))
        return tra_error_memory();
    survey(trace, units->of_file.items);
    matching self = {
        .job = job, .trace = trace, .sources = sources, .units = units, .log = TRA_NONE};
    tra_error *error = match_all(&self);
    tra_join_free(&self.join);
    if (error)
        return error;
    if (!tra_sort_indexes(units->placed.items, units->placed.count, unit_before,
                          units->of_file.items))
        return tra_error_memory();
    fit_into_commands(units, trace);
    report(&self);
    return NULL;
}

void tra_units_release(tra_units *units)
{
    free(units->of_file.items);
    free(units->placed.items);
    *units = (tra_units){0};
}
