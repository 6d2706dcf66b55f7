/* The tables about operators, steps and ranks, against a model that looks at each microsecond of
 * small random PyTorch traces: as a file for each rank, merged into one, and built by a caller. */
#include "analyze/gpu/workload.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    US = 1000,
    TICKS = 300,
    RANKS = 3,
    WORK = 24,
    SPANS = 64,
    GROUPS = 2,
    STREAMS = 2,
    NONE = -1,
    SEEDS_PER_TEST = 15
};

enum {
    MAIN,
    AUTOGRAD,
    LOADER,
    THREADS
};
enum {
    MARKER,
    OPERATOR,
    CALL,
    ALLOCATION
};
enum {
    GEMM,
    PLAIN,
    NCCL,
    FILL,
    COPY,
    KINDS
};

static const char *const work_names[] = {"sgemm", "k", "ncclKernel", "__amd_rocclr_fillBuffer",
                                         "Memcpy"};
static const char *const work_classes[] = {"gemm", "other", "communication", "copy", "copy"};
static const char *const operator_names[] = {"mm", "add", "autograd::engine::evaluate_function: F"};
static const char *const marker_names[] = {"f", "g", "ProfilerStep#1"};

typedef struct span {
    int start, end, thread, type;
    const char *name;
    int value; /* an operator's shape, or the bytes allocated */
} span;

typedef struct work {
    int start, end, stream, kind, call, group;
} work;

typedef struct rank {
    span spans[SPANS];
    work work[WORK];
    int span_count;
} rank;

typedef struct model {
    rank ranks[RANKS];
    int from, to, seed;
    bool drops_plain;
    tra_report *report;
} model;

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared */
#define EACH_RANK(each) for (const rank *each = self->ranks; each < self->ranks + RANKS; each++)
#define EACH_SPAN(each, of)                                                                        \
    for (const span *each = (of)->spans; each < (of)->spans + (of)->span_count; each++)
#define EACH_WORK(each, of) for (const work *each = (of)->work; each < (of)->work + WORK; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static int add(rank *self, span added)
{
    self->spans[self->span_count] = added;
    return self->span_count++;
}

static void make_rank(rank *self, uint64_t *state)
{
#define BELOW(limit) ((int)random_below(state, limit))
    for (int start = BELOW(20) + 1, end; start < 200; start = end + BELOW(8)) {
        end = start + 30 + BELOW(40);
        add(self, (span){start, end, MAIN, MARKER, marker_names[2]});
    }
    add(self, (span){1, 2, AUTOGRAD, OPERATOR, operator_names[2]});
    for (int i = 0; i < 26; i++) {
        span made = {.start = 1 + BELOW(200),
                     .type = i < 8    ? MARKER
                             : i < 21 ? OPERATOR
                                      : ALLOCATION};
        made.end = made.start + (made.type == ALLOCATION ? 0 : 1 + BELOW(60));
        made.thread = BELOW(THREADS);
        made.name = made.type == MARKER     ? marker_names[BELOW(2)]
                    : made.type == OPERATOR ? operator_names[BELOW(2)]
                                            : "[memory]";
        made.value = made.type == ALLOCATION ? 100 * BELOW(9) + i : BELOW(2);
        add(self, made);
    }
    for (int i = 0, call = NONE; i < WORK; i++) {
        if (call == NONE || BELOW(5)) {
            span made = {.start = 1 + BELOW(220), .type = CALL, .name = "launch"};
            made.end = made.start + 1 + BELOW(6);
            made.thread = BELOW(THREADS);
            call = add(self, made);
        }
        work *made = &self->work[i];
        made->start = self->spans[call].start + BELOW(40);
        made->end = made->start + 1 + BELOW(12);
        made->stream = BELOW(STREAMS);
        made->kind = BELOW(KINDS);
        made->call = BELOW(8) ? call : NONE;
        made->group = BELOW(GROUPS);
    }
#undef BELOW
}

static void write_events(FILE *out, const rank *self, const char *prefix)
{
    static const char *const categories[] = {"user_annotation", "cpu_op", "cuda_runtime",
                                             "cpu_instant_event"};
    EACH_SPAN (each, self) {
        fprintf(out,
                "{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":\"%s50\",\"tid\":%d,\"ts\":%"
                "d,\"dur\":%d,\"args\":{",
                each->type == ALLOCATION ? 'i' : 'X', categories[each->type], each->name, prefix,
                50 + each->thread, each->start, each->end - each->start);
        if (each->type == CALL)
            fprintf(out, "\"correlation\":%d", (int)(each - self->spans) + 1);
        else if (each->type == OPERATOR)
            fprintf(out, "\"Input Dims\":[[%d, 8]],\"Input type\":[\"float\"]", each->value);
        else if (each->type == ALLOCATION)
            fprintf(
                out,
                "\"Total Allocated\":%d,\"Total Reserved\":%d,\"Device Id\":0,\"Device Type\":6",
                each->value, 5000 - each->value);
        fputs("}},", out);
    }
    EACH_WORK (each, self) {
        fprintf(out,
                "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":\"%s0\",\"tid\":%d,\"ts\":%d,"
                "\"dur\":%d,\"args\":{\"device\":0,\"correlation\":%d",
                each->kind == COPY ? "gpu_memcpy" : "kernel", work_names[each->kind], prefix,
                each->stream, each->start, each->end - each->start,
                each->call == NONE ? 999 : each->call + 1);
        if (each->kind == NCCL)
            fprintf(out,
                    ",\"Collective name\":\"allreduce\",\"Process Group Name\":\"%d\",\"Group "
                    "size\":3,\"dtype\":\"Half\",\"In msg nelems\":500",
                    each->group);
        fputs("}},", out);
    }
}

static const char *write_input(const model *self, bool is_merged)
{
    for (int file = 0; file < (is_merged ? 1 : RANKS); file++) {
        char *text;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        fprintf(out, "{\"host_name\":\"n\",\"distributedInfo\":{\"rank\":%d},\"traceEvents\":[",
                file);
        for (int i = file; i < (is_merged ? RANKS : file + 1); i++)
            write_events(out, &self->ranks[i], is_merged ? printed("[TP0%d] ", i) : "");
        fputs("{}]}", out);
        fclose(out);
        write_text(is_merged ? "merged.json" : printed("ranks/%d.json", RANKS - file), text);
        free(text);
    }
    return scratch_path(is_merged ? "merged.json" : "ranks");
}

static void build_host_span(lane on, const span *each, int64_t link)
{
    int64_t start = (int64_t)each->start * US, end = (int64_t)each->end * US;
    if (each->type == MARKER) {
        add_marker(on, each->name, start, end);
    } else if (each->type == CALL) {
        add_call(on, each->name, start, end, link);
    } else if (each->type == OPERATOR) {
        add_in_category(on, "cpu_op", each->name, start, end);
        ASSERT_OK(
            tra_trace_add_argument_text(on.trace, "Input Dims", printed("[[%d,8]]", each->value)));
    } else {
        add_call(on, each->name, start, end, NO_LINK);
        ASSERT_OK(tra_trace_add_argument_int(on.trace, "Total Allocated", each->value));
        ASSERT_OK(tra_trace_add_argument_int(on.trace, "Total Reserved", 5000 - each->value));
        ASSERT_OK(tra_trace_add_argument_int(on.trace, "Device Id", 0));
    }
}

static void build_work(lane on, const work *each, int64_t link)
{
    add_span(on, each->kind == COPY ? TRA_KIND_COPY : TRA_KIND_KERNEL, work_names[each->kind],
             (int64_t)each->start * US, (int64_t)each->end * US, link);
    if (each->kind != NCCL)
        return;
    ASSERT_OK(tra_trace_add_argument_text(on.trace, "Collective name", "allreduce"));
    ASSERT_OK(
        tra_trace_add_argument_text(on.trace, "Process Group Name", printed("%d", each->group)));
    ASSERT_OK(tra_trace_add_argument_text(on.trace, "dtype", "Half"));
    ASSERT_OK(tra_trace_add_argument_int(on.trace, "Group size", RANKS));
    ASSERT_OK(tra_trace_add_argument_int(on.trace, "In msg nelems", 500));
}

static tra_input *build_input(const model *self)
{
    tra_trace *trace = new_trace("built");
    EACH_RANK (of) {
        int64_t number = of - self->ranks, first_link = 1 + number * SPANS;
        lane lanes[THREADS + STREAMS];
        for (int i = 0; i < THREADS + STREAMS; i++) {
            lanes[i] = i < THREADS ? add_thread(trace, printed("t%d", i))
                                   : add_queue(trace, printed("Thread %d", i - THREADS), NULL, 0);
            ASSERT_OK(tra_trace_set_rank(trace, lanes[i].track, number));
        }
        /* With no main thread, an edge to a gradient tells who called backward. */
        int64_t forward = tra_trace_span_count(trace);
        add_in_category(lanes[MAIN], "cpu_op", "forward", 0, 1);
        add_in_category(lanes[AUTOGRAD], "cpu_op", operator_names[2], 1, 2);
        ASSERT_OK(tra_trace_add_edge(trace, TRA_EDGE_FLOW, NULL, forward, forward + 1));
        EACH_SPAN (each, of)
            build_host_span(lanes[each->thread], each, first_link + (each - of->spans));
        EACH_WORK (each, of)
            build_work(lanes[THREADS + each->stream], each,
                       each->call == NONE ? NO_LINK : first_link + each->call);
    }
    return input_of_trace(trace);
}

static void check(const model *self, const char *what, int64_t found, int64_t expected)
{
    if (found != expected)
        ck_abort_msg("seed %d: %s is %lld, not %lld", self->seed, what, (long long)found,
                     (long long)expected);
}

/* Compares the table's rows, in any order, with these lines. */
static void check_rows(const model *self, const char *name, const char *columns,
                       const char *expected)
{
    const char *found = printed(" %s ", cells(table_in(self->report, name), columns));
    int64_t rows = 0;
    for (const char *end; (end = strchr(expected, '\n')); expected = end + 1, rows++)
        if (!strstr(found, printed(" %.*s ", (int)(end - expected), expected)))
            ck_abort_msg("seed %d: %s lacks %.*s in %.600s", self->seed, name,
                         (int)(end - expected), expected, found);
    check(self, name, tra_table_row_count(table_in(self->report, name)), rows);
}

#define APPEND(text, format, ...) ((text) = printed("%s" format "\n", text, __VA_ARGS__))

static bool is_watched(const model *self, int time)
{
    return self->from <= time && time < self->to;
}

static bool is_kept(const model *self, const work *item)
{
    return !self->drops_plain || item->kind != PLAIN;
}

static int time_in(const model *self, int start, int end)
{
    int total = 0;
    for (int time = start; time < end; time++)
        total += is_watched(self, time) * US;
    return total;
}

static int time_of(const model *self, const work *item)
{
    return is_kept(self, item) ? time_in(self, item->start, item->end) : 0;
}

static bool is_open(const span *each, int thread, int time)
{
    bool is_lent = each->type == MARKER && each->thread == MAIN && thread == AUTOGRAD;
    return (each->thread == thread || is_lent) && each->start <= time && time < each->end;
}

/* `types` has a bit for each that counts. Of equals, a marker that is lent comes last. */
static const span *innermost(const rank *of, int types, int thread, int time)
{
    const span *best = NULL;
    for (int lent = 0; lent < 2; lent++)
        EACH_SPAN (each, of)
            if ((types >> each->type & 1) && (each->thread != thread) == lent &&
                is_open(each, thread, time) &&
                (!best || each->start > best->start ||
                 (each->start == best->start && each->end <= best->end)))
                best = each;
    return best;
}

static const span *around_launch(const rank *of, const work *item, int type)
{
    return item->call == NONE ? NULL
                              : innermost(of, 1 << type, of->spans[item->call].thread,
                                          of->spans[item->call].start);
}

static void check_operators(const model *self)
{
    const char *expected = "";
    for (int row = 0; row < 8; row++) {
        int calls = 0, kernels = 0, copies = 0, time = 0;
        EACH_RANK (of) {
            bool has_launched[SPANS] = {0};
            EACH_WORK (item, of) {
                const span *owner = around_launch(of, item, OPERATOR);
                bool matches = row < 6 ? owner && owner->name == operator_names[row / 2] &&
                                             owner->value == row % 2
                                       : !owner && (item->call == NONE) == row % 2;
                if (!matches || !time_of(self, item))
                    continue;
                calls += owner && !has_launched[owner - of->spans];
                has_launched[owner ? owner - of->spans : SPANS - 1] = true;
                *(item->kind == COPY ? &copies : &kernels) += 1;
                time += time_of(self, item);
            }
        }
        const char *keys = row < 6   ? printed("%s,-,[[%d,8]]", operator_names[row / 2], row % 2)
                           : row % 2 ? "-,no launch is recorded,-"
                                     : "-,launched outside any operator,-";
        if (time)
            APPEND(expected, "%s,%d,%d,%d,%d", keys, calls, kernels, copies, time);
    }
    check_rows(self, "operators", "operator,reason,shapes,calls,kernels,copies,gpu_ns", expected);
}

static void check_classes(const model *self)
{
    const char *expected = "";
    for (int kind = 0; kind < COPY; kind++) {
        int kernels = 0, time = 0;
        EACH_RANK (of)
            EACH_WORK (item, of)
                if (strcmp(work_classes[item->kind], work_classes[kind]) == 0 &&
                    time_of(self, item)) {
                    kernels += item->kind != COPY;
                    time += time_of(self, item);
                }
        if (time)
            APPEND(expected, "%s,%d,%d", work_classes[kind], kernels, time);
    }
    check_rows(self, "classes", "class,kernels,gpu_ns", expected);
}

static bool is_launched_in(const rank *of, const work *item, const char *name)
{
    EACH_SPAN (each, of)
        if (item->call != NONE && each->name == name &&
            is_open(each, of->spans[item->call].thread, of->spans[item->call].start))
            return true;
    return false;
}

static void check_markers(const model *self)
{
    const char *expected = "";
    for (int i = 0; i < COUNT_OF(marker_names); i++) {
        int ranges = 0, time = 0, own = 0;
        EACH_RANK (of) {
            EACH_SPAN (each, of)
                ranges += each->name == marker_names[i] && time_in(self, each->start, each->end);
            EACH_WORK (item, of) {
                const span *marker = around_launch(of, item, MARKER);
                time += is_launched_in(of, item, marker_names[i]) * time_of(self, item);
                own += (marker && marker->name == marker_names[i]) * time_of(self, item);
            }
        }
        if (ranges || time)
            APPEND(expected, "%s,%d,%d,%d", marker_names[i], ranges, time, own);
    }
    check_rows(self, "markers", "marker,ranges,gpu_ns,self_gpu_ns", expected);
}

typedef struct usage {
    int kernels, work_ns, first, last, busy_ns, idle_ns, exposed_ns;
    bool is_busy[TICKS];
} usage;

/* Of the work launched during `step`, or with NULL of all. */
static usage usage_of(const model *self, const rank *of, const span *step)
{
    usage use = {.first = TICKS};
    int running[TICKS] = {0};
    EACH_WORK (item, of) {
        int launch = item->call == NONE ? NONE : of->spans[item->call].start;
        if (!is_kept(self, item) || (step && (launch < step->start || launch >= step->end)))
            continue;
        use.kernels += item->kind != COPY && time_of(self, item);
        use.work_ns += time_of(self, item);
        use.first = item->start < use.first ? item->start : use.first;
        use.last = item->end > use.last ? item->end : use.last;
        for (int time = item->start; time < item->end; time++)
            running[time] |= 1 << item->kind;
    }
    for (int time = use.first; time < use.last; time++) {
        use.is_busy[time] = running[time];
        *(running[time] ? &use.busy_ns : &use.idle_ns) += is_watched(self, time) * US;
        use.exposed_ns += (is_watched(self, time) &&
                           (running[time] & (1 << GEMM | 1 << PLAIN | 1 << NCCL)) == 1 << NCCL) *
                          US;
    }
    return use;
}

static void check_steps_and_devices(const model *self)
{
    const char *steps = "", *devices = "";
    EACH_RANK (of) {
        int number = (int)(of - self->ranks);
        EACH_SPAN (step, of) {
            usage use = usage_of(self, of, step);
            int host = time_in(self, step->start, step->end);
            if (step->name == marker_names[2] && (host || use.work_ns))
                APPEND(steps, "%d,%d,%d,%d,%d,%d,%d,%d", number, step->start * US, host,
                       use.kernels, use.work_ns, use.busy_ns, use.idle_ns, use.exposed_ns);
        }
        usage use = usage_of(self, of, NULL);
        APPEND(devices, "%d,%d,%d,%d", number, use.busy_ns, use.idle_ns, use.exposed_ns);
    }
    check_rows(self, "steps",
               "rank,start_ns,host_ns,kernels,gpu_ns,busy_ns,idle_ns,exposed_communication_ns",
               steps);
    check_rows(self, "devices", "rank,busy_ns,idle_ns,exposed_communication_ns", devices);
    const tra_table *table = table_in(self->report, "steps");
    for (int64_t row = 1; row < tra_table_row_count(table); row++)
        check(self, "order",
              cell_int(table, row - 1, "rank") * TICKS * US + cell_int(table, row - 1, "start_ns") <
                  cell_int(table, row, "rank") * TICKS * US + cell_int(table, row, "start_ns"),
              true);
}

static const char *what_the_host_did(const model *self, const rank *of, int time)
{
    const work *next = NULL;
    EACH_WORK (item, of)
        if (is_kept(self, item) && item->start > time &&
            (!next || item->start < next->start ||
             (item->start == next->start && item->end > next->end)))
            next = item;
    if (!next || next->call == NONE)
        return "-,-,-";
    const span *launch = &of->spans[next->call];
    if (time >= launch->end)
        return "queued,-,-";
    const span *marker = innermost(of, 1 << MARKER, launch->thread, time);
    const span *call = innermost(of, 1 << OPERATOR | 1 << CALL, launch->thread, time);
    return printed("%s,%s,%s", time < launch->start ? "late" : "launching",
                   !marker                           ? "-"
                   : marker->name == marker_names[2] ? "ProfilerStep"
                                                     : marker->name,
                   call ? call->name : "-");
}

static void check_idle(const model *self)
{
    const char *keys[RANKS * TICKS], *expected = "";
    int times[RANKS * TICKS] = {0}, count = 0;
    EACH_RANK (of) {
        usage use = usage_of(self, of, NULL);
        for (int time = use.first; time < use.last; time++) {
            if (use.is_busy[time] || !is_watched(self, time))
                continue;
            int at = 0;
            for (keys[count] = what_the_host_did(self, of, time);
                 strcmp(keys[at], keys[count]) != 0;)
                at++;
            count += at == count;
            times[at] += US;
        }
    }
    for (int i = 0; i < count; i++)
        APPEND(expected, "%s,%d", keys[i], times[i]);
    check_rows(self, "idle", "cause,host_marker,host_call,idle_ns", expected);
}

static const work *collective(const rank *of, int group, int index)
{
    EACH_WORK (item, of) {
        int before = 0;
        EACH_WORK (other, of)
            before += other->kind == NCCL && other->group == group &&
                      (other->start < item->start || (other->start == item->start && other < item));
        if (item->kind == NCCL && item->group == group && before == index)
            return item;
    }
    return NULL;
}

static void check_collectives(const model *self)
{
    const char *expected = "", *ranks = "";
    int waited[RANKS] = {0}, caused[RANKS] = {0}, present[RANKS] = {0}, times_last[RANKS] = {0};
    for (int i = 0; i < GROUPS * WORK; i++) {
        const work *parts[RANKS];
        int count = 0, first = TICKS, last = 0, straggler = 0, shortest = TICKS, inside = 0,
            wait = 0;
        for (int r = 0; r < RANKS; r++) {
            const work *part = parts[r] = collective(&self->ranks[r], i / WORK, i % WORK);
            if (!part)
                continue;
            count++;
            inside += time_of(self, part);
            straggler = part->start > last ? r : straggler;
            last = part->start > last ? part->start : last;
            first = part->start < first ? part->start : first;
            shortest = part->end - part->start < shortest ? part->end - part->start : shortest;
        }
        for (int r = 0; inside && count > 1 && r < RANKS; r++) {
            present[r] += parts[r] != NULL;
            for (int time = parts[r] ? parts[r]->start : TICKS; time < last && time < parts[r]->end;
                 time++) {
                wait += US;
                waited[r] += US;
                caused[straggler] += US;
            }
        }
        times_last[straggler] += inside && first < last;
        const char *waits = count < 2 ? "-,-,-"
                            : first == last
                                ? "-,0,0"
                                : printed("%d,%d,%d", straggler, (last - first) * US, wait);
        if (inside)
            APPEND(expected, "%d,%d,%d,1000,%s,%d", i / WORK, i % WORK, count, waits,
                   shortest * US);
    }
    for (int r = 0; r < RANKS; r++)
        if (present[r])
            APPEND(ranks, "%d,%d,%d,%d,%d", r, present[r], times_last[r], waited[r], caused[r]);
    check_rows(self, "collectives", "group,index,ranks,bytes,straggler,skew_ns,wait_ns,shortest_ns",
               expected);
    check_rows(self, "ranks", "rank,collectives,times_last,waited_ns,caused_ns", ranks);
}

static void check_queues(const model *self)
{
    const char *expected = "";
    for (int i = 0; i < RANKS * STREAMS; i++) {
        const rank *of = &self->ranks[i / STREAMS];
        int at_depth[WORK + 1] = {0}, launches = 0, most = 0, median = 0;
        EACH_WORK (item, of) {
            if (item->stream != i % STREAMS || item->call == NONE || !time_of(self, item))
                continue;
            int time = of->spans[item->call].start, depth = 0;
            EACH_WORK (other, of)
                depth += other->stream == item->stream && other->call != NONE &&
                         of->spans[other->call].start <= time && time < other->start;
            at_depth[depth]++;
            launches++;
            most = depth > most ? depth : most;
        }
        for (int seen = at_depth[0]; 2 * seen < launches;)
            seen += at_depth[++median];
        if (launches)
            APPEND(expected, "%d,Thread %d,%d,%d,%d", i / STREAMS, i % STREAMS, launches, most,
                   median);
    }
    check_rows(self, "queues", "rank,queue,launches,max_depth,median_depth", expected);
}

static void check_memory(const model *self)
{
    const char *expected = "";
    EACH_RANK (of) {
        const span *peak = NULL;
        int reserved = 0;
        EACH_SPAN (each, of) {
            if (each->type != ALLOCATION || !is_watched(self, each->start))
                continue;
            peak = !peak || each->value > peak->value ? each : peak;
            reserved = 5000 - each->value > reserved ? 5000 - each->value : reserved;
        }
        const span *owner = peak ? innermost(of, 1 << OPERATOR, peak->thread, peak->start) : NULL;
        if (peak)
            APPEND(expected, "%d,0,%d,%d,%d,%s", (int)(of - self->ranks), peak->value, reserved,
                   peak->start * US, owner ? owner->name : "-");
    }
    check_rows(self, "memory",
               "rank,device,peak_allocated_bytes,peak_reserved_bytes,peak_at_ns,operator",
               expected);
}

/* The key of summaries must give what the table does. */
static void check_key(const model *self, tra_input *input, tra_options *options)
{
    ASSERT_OK(tra_options_set(options, "by", "operator"));
    const tra_table *summary = table_from(tra_input_summarize, input, options),
                    *table = table_in(self->report, "operators");
    for (int64_t row = 0; row < tra_table_row_count(summary); row++) {
        const char *name = cell_text(summary, row, "operator");
        int64_t time = 0;
        for (int64_t i = 0; i < tra_table_row_count(table); i++) {
            const char *other = cell_text(table, i, "operator");
            time += (name && other ? strcmp(name, other) == 0 : name == other)
                        ? cell_int(table, i, "gpu_ns")
                        : 0;
        }
        check(self, "by operator", cell_int(summary, row, "total_ns"), time);
    }
}

START_TEST(every_table_agrees_with_the_model)
{
    for (int i = 0; i < SEEDS_PER_TEST; i++) {
        model self = {.seed = _i * SEEDS_PER_TEST + i, .to = TICKS, .drops_plain = i % 3 == 0};
        uint64_t state = (uint64_t)self.seed;
        for (int r = 0; r < RANKS; r++)
            make_rank(&self.ranks[r], &state);
        tra_options *options = OPTIONS("shapes=1", i % 4 ? "threads=1" : "threads=3",
                                       self.drops_plain ? "exclude=k" : "top=0");
        if (i % 2) {
            self.from = 20 + (int)random_below(&state, 60);
            self.to = 140 + (int)random_below(&state, 60);
            ASSERT_OK(tra_options_set_int(options, "from", (int64_t)self.from * US));
            ASSERT_OK(tra_options_set_int(options, "to", (int64_t)self.to * US));
        }
        tra_input *inputs[] = {input_of_path(write_input(&self, false)),
                               input_of_path(write_input(&self, true)), build_input(&self)};
        for (int form = 0; form < COUNT_OF(inputs); form++) {
            tra_input *input = inputs[form];
            self.report = report_from(tra_input_analyze_gpu, input, options);
            check_operators(&self);
            check_classes(&self);
            check_markers(&self);
            check_steps_and_devices(&self);
            check_idle(&self);
            check_collectives(&self);
            check_queues(&self);
            check_memory(&self);
            check_key(&self, input, options);
        }
    }
}
END_TEST

START_TEST(running_out_of_memory_is_an_error)
{
    model self = {0};
    uint64_t state = 1;
    for (int r = 0; r < RANKS; r++)
        make_rank(&self.ranks[r], &state);
    fail_each_allocation_of_report(tra_input_analyze_gpu, input_of_path(write_input(&self, false)),
                                   OPTIONS("shapes=1", "top=2"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_table_agrees_with_the_model, 0, 6);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
}
