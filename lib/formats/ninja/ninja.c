#include "formats/ninja/ninja.h"

#include "base/number.h"
#include "base/paths.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/ninja/runs.h"
#include "model/commands.h"

#include <inttypes.h>

typedef struct decoder {
    tra_decoding *decoding;
    tra_lines lines;
    tra_ninja_log log;
    tra_ninja_runs runs;
    bool is_planned;
    tra_indexes chosen; /* the commands to give, by run and then by start */
    size_t given;
    uint32_t run;   /* of the command last given */
    int64_t offset; /* of that run's clock */
    tra_lane_picker lanes;
    tra_buffer text, arguments;
} decoder;

static bool recognize(tra_text head)
{
    return tra_text_starts_with(tra_text_trim(head), TRA_TEXT(TRA_NINJA_SIGNATURE));
}

static tra_place whole_file(const decoder *self)
{
    return tra_in_file(self->decoding->file->name);
}

static void push_number(decoder *self, const char *key, int64_t value)
{
    self->text.size = 0;
    tra_print_int(&self->text, value);
    tra_trace_push_metadata(self->decoding->trace, tra_text_of(key), tra_buffer_text(&self->text));
}

static void describe_runs(decoder *self, int64_t run)
{
    const tra_ninja_runs *runs = &self->runs;
    const char *rule = runs->is_rewritten ? "mtime" : runs->used_mtimes ? "order+mtime" : "order";
    const char *how = runs->is_rewritten  ? "mtime, since its rows were reordered"
                      : runs->used_mtimes ? "the order of its rows and by mtime"
                                          : "the order of its rows";
    push_number(self, "version", self->log.version);
    push_number(self, "runs", (int64_t)runs->list.count);
    tra_trace_push_metadata(self->decoding->trace, TRA_TEXT("run_rule"), tra_text_of(rule));
    if (runs->list.count > 1 && run == TRA_RUN_ALL)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_RUNS, whole_file(self),
                 "the log holds %zu runs, told apart by %s", runs->list.count, how);
    else if (runs->list.count > 1)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_RUNS, whole_file(self),
                 "the log holds %zu runs, told apart by %s; this is run %" PRId64
                 " (set 'run' to a number or to all)",
                 runs->list.count, how, run);
}

static inline bool command_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_ninja_command *commands = context, *a = &commands[left], *b = &commands[right];
    if (a->run != b->run)
        return a->run < b->run;
    return a->start != b->start ? a->start < b->start : a->end < b->end;
}

static tra_error *plan(decoder *self)
{
    self->is_planned = true;
    int64_t untimed = tra_ninja_log_drop_untimed(&self->log);
    if (untimed < 0 || !tra_ninja_find_runs(&self->log, &self->runs))
        return tra_error_memory();
    tra_warn_times(self->decoding->diagnostics, untimed, TRA_DIAGNOSTIC_NO_TIME, whole_file(self),
                   "a command is left out: its start and end are both 0, as samurai writes them; "
                   "build with ninja to record times");
    int64_t count = (int64_t)self->runs.list.count;
    int64_t run =
        tra_wants(self->decoding, TRA_WANT_EVERY_RUN) ? TRA_RUN_ALL : self->decoding->options->run;
    if (run > count)
        return tra_error_new(TRA_ERROR_ARGUMENT, whole_file(self),
                             "there is no run %" PRId64 ": the log holds %" PRId64, run, count);
    if (run == TRA_RUN_LAST || count == 1)
        run = count;
    describe_runs(self, run);
    if (run > 0)
        self->decoding->trace->files.items[0].origin_ns = self->runs.list.items[run - 1].origin;

    self->decoding->has_events = count > 0;
    if (!tra_wants(self->decoding, TRA_WANT_SPANS))
        return NULL;
    const tra_ninja_command *commands = self->log.commands.items;
    for (uint32_t i = 0; i < self->log.commands.count; i++)
        if ((run == TRA_RUN_ALL || commands[i].run == run - 1) && !TRA_PUSH(&self->chosen, i))
            return tra_error_memory();
    if (self->chosen.count)
        self->run = run == TRA_RUN_ALL ? 0 : (uint32_t)run - 1;
    return tra_sort_indexes(self->chosen.items, self->chosen.count, command_before, commands)
               ? NULL
               : tra_error_memory();
}

static tra_error *read_rows(decoder *self)
{
    tra_diagnostics *diagnostics = self->decoding->diagnostics;
    tra_text line = TRA_TEXT("");
    for (size_t i = 0; line.data && i < TRA_BATCH_EVENTS; i++) {
        TRA_TRY(tra_lines_next(&self->lines, &line));
        if (line.data)
            TRA_TRY(tra_ninja_log_add_line(&self->log, &self->lines, line, diagnostics));
    }
    self->decoding->bytes_done = tra_stream_position(self->lines.stream);
    if (line.data)
        return NULL;
    const char *damage = tra_stream_damage(self->lines.stream);
    if (damage)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED,
                 tra_at_line(self->lines.path, self->lines.number), "%s", damage);
    return plan(self);
}

static uint32_t add_lane(decoder *self)
{
    tra_trace *trace = self->decoding->trace;
    self->text.size = 0;
    tra_buffer_format(&self->text, "lane %zu", trace->tracks.count + 1);
    tra_track lane = tra_track_blank();
    lane.type = TRA_TRACK_QUEUE;
    lane.name = tra_trace_intern(trace, tra_buffer_text(&self->text));
    tra_process process = tra_process_blank();
    process.name = tra_trace_intern(trace, TRA_TEXT("ninja"));
    lane.process = tra_trace_find_process(trace, process);
    return tra_trace_push_track(trace, lane);
}

/* TRA_NONE when out of memory. */
static uint32_t take_lane(decoder *self, int64_t start, int64_t end)
{
    uint32_t lane = tra_lane_picker_take(&self->lanes, start, end);
    return lane == self->decoding->trace->tracks.count ? add_lane(self) : lane;
}

static tra_text output_of(const tra_ninja_log *log, uint32_t row)
{
    return tra_pool_text(&log->paths, log->rows.items[row].output);
}

/* CMake lists a custom command's outputs twice, relative and absolute. */
static tra_text name_of(const tra_ninja_log *log, const tra_ninja_command *command)
{
    for (uint32_t row = command->first_row; row != TRA_NONE; row = log->rows.items[row].next)
        if (!tra_path_is_absolute(output_of(log, row)))
            return output_of(log, row);
    return output_of(log, command->first_row);
}

static uint32_t store_arguments(decoder *self, const tra_ninja_command *command)
{
    const tra_ninja_log *log = &self->log;
    self->text.size = 0;
    for (uint32_t row = command->first_row; row != TRA_NONE; row = log->rows.items[row].next) {
        if (row != command->first_row)
            tra_buffer_add_byte(&self->text, '\n');
        tra_buffer_add_text(&self->text, output_of(log, row));
    }
    tra_arguments_add_int(&self->arguments, "run", (int64_t)command->run + 1);
    tra_arguments_add_text(&self->arguments, TRA_COMMAND_OUTPUTS, tra_buffer_text(&self->text));
    if (log->version > 4)
        tra_arguments_add_text(&self->arguments, "hash",
                               tra_pool_text(&log->hashes, command->hash));
    if (self->offset)
        tra_arguments_add_int(&self->arguments, TRA_COMMAND_RUN_OFFSET, self->offset);
    int64_t origin = self->runs.list.items[command->run].origin;
    if (origin != TRA_NULL_INT)
        tra_arguments_add_int(&self->arguments, TRA_COMMAND_RUN_ORIGIN, origin);
    return tra_arguments_store(self->decoding->trace, &self->arguments);
}

static tra_error *give_command(decoder *self, const tra_ninja_command *command)
{
    for (; self->run < command->run; self->run++) {
        self->offset += self->runs.list.items[self->run].last_end;
        if (self->offset > INT64_MAX / 2)
            return tra_error_new(TRA_ERROR_LIMIT, whole_file(self),
                                 "the runs last over a century in all; read one at a time");
    }
    tra_trace *trace = self->decoding->trace;
    tra_span span = {
        .start = self->offset + command->start,
        .end = self->offset + command->end,
        .name = tra_trace_intern(trace, name_of(&self->log, command)),
        .category = tra_trace_intern(trace, tra_text_of(tra_output_category(command->type))),
        .kind = TRA_KIND_COMMAND,
    };
    span.track = take_lane(self, span.start, span.end);
    if (self->log.version == 4 && tra_wants(self->decoding, TRA_WANT_DETAILS))
        span.detail = tra_pool_add(&trace->texts, tra_pool_text(&self->log.hashes, command->hash));
    if (tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        span.arguments = store_arguments(self, command);
    tra_trace_push_span(trace, span, 0);
    return NULL;
}

/* Any row can change which run is the last, so the whole log is read before a command is given. */
static tra_error *step(void *context)
{
    decoder *self = context;
    if (!self->is_planned)
        TRA_TRY(read_rows(self));
    for (size_t i = 0; i < TRA_BATCH_EVENTS && self->given < self->chosen.count; i++)
        TRA_TRY(give_command(self, &self->log.commands.items[self->chosen.items[self->given++]]));
    self->decoding->is_done = self->is_planned && self->given == self->chosen.count;
    return self->text.failed || self->arguments.failed ? tra_error_memory() : NULL;
}

static tra_error *open_log(tra_decoding *decoding, void **context)
{
    decoder *self = *context = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    self->decoding = decoding;
    return tra_lines_open(&self->lines, decoding->file->source,
                          (size_t)decoding->options->max_string);
}

static void close_log(void *context)
{
    decoder *self = context;
    tra_lines_close(&self->lines);
    tra_ninja_log_free(&self->log);
    free(self->runs.list.items);
    free(self->chosen.items);
    tra_lane_picker_release(&self->lanes);
    tra_buffer_free(&self->text);
    tra_buffer_free(&self->arguments);
    free(self);
}

const tra_format tra_ninja_format = {
    .name = "ninja",
    .title = "a ninja log",
    .traits = TRA_TRAIT_BUILD_LOG,
    .recognize = recognize,
    .open = open_log,
    .step = step,
    .close = close_log,
};
