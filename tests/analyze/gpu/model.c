/* Every table against a model that looks at each nanosecond of small random traces. */
#include "analyze/gpu/workload.h"
#include "support/random.h"

#include <inttypes.h>

enum {
    TICKS = 260,
    MOST = 40,
    THREADS = 2,
    DEVICES = 2,
    QUEUES = 4, /* queue q is on device q % DEVICES */
    NAMES = 3,
    COMMUNICATION = 2, /* a kernel's name */
    COPY = 3,          /* in place of one */
    NO_CALL = -1,
    SEEDS_PER_TEST = 40
};

static const char *const work_names[] = {"a", "b", "ncclKernel", "copy"};
static const char *const marker_names[] = {"f", "g", "h"};
static const char *const queue_names[] = {"q0", "q1", "q2", "q3"};
static const char *const directions[] = {"HostToDevice", "DeviceToHost"};

typedef struct item {
    int64_t start, end;
    int lane, name, call;
} item;

typedef struct model {
    item work[MOST], calls[MOST], markers[MOST];
    int work_count, call_count, marker_count;
    bool is_in_window[TICKS];
    tra_report *report;
    int64_t top; /* 0, or enough for every table but the gaps */
    uint64_t seed;
} model;

static void check(const model *self, const char *what, int64_t found, int64_t expected)
{
    if (found != expected)
        ck_abort_msg("seed %" PRIu64 ": %s is %" PRId64 ", not %" PRId64, self->seed, what, found,
                     expected);
}

static void check_cell(const model *self, const tra_table *table, int64_t row, const char *column,
                       int64_t expected)
{
    int64_t found = 0;
    check(self, column, tra_error_code(tra_table_get_int(table, row, column, &found)), TRA_OK);
    check(self, column, found, expected);
}

static bool covers(const item *span, int64_t time)
{
    return span->start <= time && time < span->end;
}

static int64_t time_inside(const model *self, int64_t start, int64_t end)
{
    int64_t total = 0;
    for (int64_t time = start; time < end; time++)
        total += self->is_in_window[time];
    return total;
}

static bool is_inside(const model *self, const item *span)
{
    return self->is_in_window[span->start] || time_inside(self, span->start, span->end);
}

static int64_t bytes_of(const item *copy)
{
    return 100 * (copy->start + 1);
}

static item random_item(uint64_t *state, int lanes, int names, int64_t longest)
{
    int64_t start = random_below(state, 200), length = random_below(state, longest);
    int on = (int)random_below(state, lanes);
    return (item){start, start + length, on, (int)random_below(state, names), NO_CALL};
}

static void add_host_spans(model *self, tra_trace *trace, uint64_t *state)
{
    lane threads[THREADS] = {add_thread(trace, "t"), add_thread(trace, "t")};
    self->call_count = 1 + (int)random_below(state, MOST);
    for (int i = 0; i < self->call_count; i++) {
        item *call = &self->calls[i];
        *call = random_item(state, THREADS, 1, 25);
        add_call(threads[call->lane], "launch", call->start, call->end, i + 1);
    }
    self->marker_count = (int)random_below(state, 15);
    for (int i = 0; i < self->marker_count; i++) {
        item *marker = &self->markers[i];
        *marker = random_item(state, THREADS, NAMES, 55);
        marker->end++;
        add_marker(threads[marker->lane], marker_names[marker->name], marker->start, marker->end);
    }
}

/* Work named "dropped" is filtered out, but still shares the cost of its call. */
static void add_work(model *self, tra_trace *trace, uint64_t *state)
{
    lane queues[QUEUES];
    for (int i = 0; i < QUEUES; i++)
        queues[i] = add_queue(trace, queue_names[i], NULL, i % DEVICES);
    add_kernel(queues[0], "dropped", 0, TICKS, 1);
    self->work_count = 1 + (int)random_below(state, MOST);
    for (int i = 0; i < self->work_count; i++) {
        item *work = &self->work[i];
        *work = random_item(state, QUEUES, COPY + 1, 20);
        work->call = (int)random_below(state, self->call_count + 1) - 1;
        if (work->name == COPY)
            add_copy(queues[work->lane], directions[i % 2], bytes_of(work), work->start, work->end,
                     work->call + 1);
        else
            add_kernel(queues[work->lane], work_names[work->name], work->start, work->end,
                       work->call + 1);
    }
}

static void add_window(model *self, tra_trace *trace, uint64_t *state, tra_options *options)
{
    int64_t pieces = random_below(state, 2) ? 1 + random_below(state, 6) : 0;
    memset(self->is_in_window, !pieces, sizeof self->is_in_window);
    if (pieces)
        ASSERT_OK(tra_options_set(options, TRA_OPTION_WITHIN, "window"));
    lane thread = add_thread(trace, "windows");
    while (pieces--) {
        item piece = random_item(state, 1, 1, 50);
        add_call(thread, "window", piece.start, piece.end + 1, NO_LINK);
        for (int64_t time = piece.start; time <= piece.end; time++)
            self->is_in_window[time] = true;
    }
}

/* A bit per name of the work that runs on a device at a time. */
static unsigned running(const model *self, int device, int64_t time)
{
    unsigned names = 0;
    for (const item *work = self->work; work < self->work + self->work_count; work++)
        if (work->lane % DEVICES == device && covers(work, time))
            names |= 1U << work->name;
    return names;
}

static bool is_watched(const model *self, int device, int64_t time)
{
    bool has_begun = false, goes_on = false;
    for (const item *work = self->work; work < self->work + self->work_count; work++) {
        has_begun |= work->lane % DEVICES == device && work->start <= time;
        goes_on |= work->lane % DEVICES == device && work->end > time;
    }
    return self->is_in_window[time] && has_begun && goes_on;
}

static void check_devices(const model *self)
{
    static const char *const columns[] = {"span_ns",
                                          "busy_ns",
                                          "idle_ns",
                                          "kernel_busy_ns",
                                          "copy_busy_ns",
                                          "compute_busy_ns",
                                          "hidden_copy_ns",
                                          "communication_busy_ns",
                                          "hidden_communication_ns"};
    const tra_table *table = table_in(self->report, "devices");
    int64_t row = 0;
    for (int device = 0; device < DEVICES; device++) {
        int64_t totals[COUNT_OF(columns)] = {0}, kernels = 0, copies = 0;
        for (int64_t time = 0; time < TICKS; time++) {
            unsigned names = running(self, device, time);
            bool compute = names & 3, talk = names >> COMMUNICATION & 1, copy = names >> COPY;
            bool holds[] = {true,    names,           !names, compute || talk, copy,
                            compute, copy && compute, talk,   talk && compute};
            for (int i = 0; is_watched(self, device, time) && i < COUNT_OF(columns); i++)
                totals[i] += holds[i];
        }
        for (const item *work = self->work; work < self->work + self->work_count; work++)
            if (work->lane % DEVICES == device && is_inside(self, work))
                *(work->name == COPY ? &copies : &kernels) += 1;
        if (!totals[0] && !kernels && !copies)
            continue;
        check_cell(self, table, row, "device", device);
        check_cell(self, table, row, "kernels", kernels);
        check_cell(self, table, row, "copies", copies);
        for (int i = 0; i < COUNT_OF(columns); i++)
            check_cell(self, table, row, columns[i], totals[i]);
        row++;
    }
    check(self, "devices", tra_table_row_count(table), row);
}

/* The first work to start after a time, and of those the longest. */
static const item *next_work(const model *self, int device, int64_t time)
{
    const item *next = NULL;
    for (const item *work = self->work; work < self->work + self->work_count; work++)
        if (work->lane % DEVICES == device && work->start > time &&
            (!next || work->start < next->start ||
             (work->start == next->start && work->end > next->end)))
            next = work;
    return next;
}

/* The name of the innermost marker, or NAMES. */
static int innermost(const model *self, int thread, int64_t time)
{
    const item *best = NULL;
    for (const item *marker = self->markers; marker < self->markers + self->marker_count; marker++)
        if (marker->lane == thread && covers(marker, time) &&
            (!best || marker->start > best->start ||
             (marker->start == best->start && marker->end <= best->end)))
            best = marker;
    return best ? best->name : NAMES;
}

typedef struct gap {
    int64_t device, start, end, idle, stages[3];
    const item *call;
} gap;

/* The idle nanoseconds that have this work next. */
static gap gap_before(const model *self, const item *work)
{
    gap found = {work->lane % DEVICES};
    found.call = work->call == NO_CALL ? NULL : &self->calls[work->call];
    for (int64_t time = 0; time < work->start; time++) {
        int device = (int)found.device;
        if (next_work(self, device, time) != work || running(self, device, time) ||
            !is_watched(self, device, time))
            continue;
        if (!found.idle++)
            found.start = time;
        found.end = time + 1;
        if (found.call)
            found.stages[(time >= found.call->start) + (time >= found.call->end)]++;
    }
    return found;
}

static bool is_listed_before(const gap *a, const gap *b)
{
    if (a->idle != b->idle)
        return a->idle > b->idle;
    return a->device != b->device ? a->device < b->device : a->start < b->start;
}

static void check_gap(const model *self, const tra_table *table, int64_t row, const gap *idle)
{
    static const char *const stages[] = {"late_ns", "launching_ns", "queued_ns"};
    static const char *const causes[] = {"late", "launching", "queued"};
    check_cell(self, table, row, "device", idle->device);
    check_cell(self, table, row, "start_ns", idle->start);
    check_cell(self, table, row, "end_ns", idle->end);
    check_cell(self, table, row, "idle_ns", idle->idle);
    for (int i = 0; i < COUNT_OF(stages); i++)
        check_cell(self, table, row, stages[i], idle->call ? idle->stages[i] : TRA_NULL_INT);
    if (!idle->call)
        return;
    int cause = 0;
    for (int i = 1; i < COUNT_OF(stages); i++)
        if (idle->stages[i] > idle->stages[cause])
            cause = i;
    int marker = innermost(self, idle->call->lane, (idle->start + idle->end) / 2);
    ck_assert_str_eq(cell_text(table, row, "cause"), causes[cause]);
    ck_assert_pstr_eq(cell_text(table, row, "host_marker"),
                      marker == NAMES ? NULL : marker_names[marker]);
}

static void check_gaps(const model *self)
{
    const tra_table *table = table_in(self->report, "gaps");
    gap gaps[MOST];
    int count = 0;
    for (int i = 0; i < self->work_count; i++) {
        gaps[count] = gap_before(self, &self->work[i]);
        count += gaps[count].idle > 0;
    }
    int64_t rows = self->top && self->top < count ? self->top : count;
    check(self, "gaps", tra_table_row_count(table), rows);
    for (int i = 0; i < count; i++) {
        int64_t row = 0;
        for (int other = 0; other < count; other++)
            row += is_listed_before(&gaps[other], &gaps[i]);
        if (row < rows)
            check_gap(self, table, row, &gaps[i]);
    }
}

static bool is_marked(const model *self, int name, int thread, int64_t time)
{
    for (const item *marker = self->markers; marker < self->markers + self->marker_count; marker++)
        if (marker->name == name && marker->lane == thread && covers(marker, time))
            return true;
    return false;
}

static void check_markers(const model *self)
{
    const tra_table *table = table_in(self->report, "markers");
    int64_t rows = 0;
    for (int name = 0; name < NAMES; name++) {
        int64_t ranges = 0, host_ns = 0, launched = 0, self_ns = 0, counts[2] = {0}, times[2] = {0};
        for (int i = 0; i < self->marker_count; i++)
            ranges += self->markers[i].name == name && is_inside(self, &self->markers[i]);
        for (int thread = 0; thread < THREADS; thread++)
            for (int64_t time = 0; time < TICKS; time++)
                host_ns += self->is_in_window[time] && is_marked(self, name, thread, time);
        for (const item *work = self->work; work < self->work + self->work_count; work++) {
            if (work->call == NO_CALL || !is_inside(self, work))
                continue;
            const item *call = &self->calls[work->call];
            int64_t length = time_inside(self, work->start, work->end);
            bool is_within = is_marked(self, name, call->lane, call->start);
            launched++;
            counts[work->name == COPY] += is_within;
            times[work->name == COPY] += is_within ? length : 0;
            self_ns += innermost(self, call->lane, call->start) == name ? length : 0;
        }
        if (!launched || ranges + counts[0] + counts[1] == 0)
            continue;
        int64_t row = row_of(table, "marker", marker_names[name]);
        check_cell(self, table, row, "ranges", ranges);
        check_cell(self, table, row, "host_ns", host_ns);
        check_cell(self, table, row, "kernels", counts[0]);
        check_cell(self, table, row, "copies", counts[1]);
        check_cell(self, table, row, "kernel_ns", times[0]);
        check_cell(self, table, row, "copy_ns", times[1]);
        check_cell(self, table, row, "gpu_ns", times[0] + times[1]);
        check_cell(self, table, row, "self_gpu_ns", self_ns);
        rows++;
    }
    check(self, "markers", tra_table_row_count(table), rows);
}

static int64_t cost_of_launching(const model *self, const item *work)
{
    int64_t owned = work->call == 0; /* the dropped kernel */
    for (int i = 0; i < self->work_count; i++)
        owned += self->work[i].call == work->call;
    return owned ? (self->calls[work->call].end - self->calls[work->call].start) / owned : 0;
}

static void check_launches(const model *self)
{
    const tra_table *table = table_in(self->report, "launches");
    int64_t rows = 0;
    for (int name = 0; name < NAMES; name++) {
        int64_t count = 0, shorter = 0, call_ns = 0, kernel_ns = 0, delays = 0;
        int64_t least = INT64_MAX, most = INT64_MIN;
        for (const item *work = self->work; work < self->work + self->work_count; work++) {
            if (work->name != name || work->call == NO_CALL || !is_inside(self, work))
                continue;
            int64_t delay = work->start - self->calls[work->call].start;
            count++;
            shorter += work->end - work->start < cost_of_launching(self, work);
            call_ns += cost_of_launching(self, work);
            kernel_ns += time_inside(self, work->start, work->end);
            delays += delay;
            least = delay < least ? delay : least;
            most = delay > most ? delay : most;
        }
        if (!count)
            continue;
        int64_t row = row_of(table, "kernel", work_names[name]);
        check_cell(self, table, row, "launches", count);
        check_cell(self, table, row, "shorter", shorter);
        check_cell(self, table, row, "call_ns", call_ns);
        check_cell(self, table, row, "kernel_ns", kernel_ns);
        check_cell(self, table, row, "min_delay_ns", least);
        check_cell(self, table, row, "max_delay_ns", most);
        ck_assert_double_eq(cell_real(table, row, "mean_delay_ns"), (double)delays / (double)count);
        rows++;
    }
    check(self, "launches", tra_table_row_count(table), rows);
}

static void check_copies(const model *self)
{
    const tra_table *table = table_in(self->report, "copies");
    int64_t rows = 0;
    for (int direction = 0; direction < COUNT_OF(directions); direction++) {
        int64_t count = 0, total_ns = 0, bytes = 0;
        for (int i = direction; i < self->work_count; i += 2) {
            const item *work = &self->work[i];
            if (work->name != COPY || !is_inside(self, work))
                continue;
            int64_t inside = time_inside(self, work->start, work->end);
            count++;
            total_ns += inside;
            bytes += inside ? bytes_of(work) * inside / (work->end - work->start) : bytes_of(work);
        }
        if (!count)
            continue;
        int64_t row = row_of(table, "direction", directions[direction]);
        check_cell(self, table, row, "copies", count);
        check_cell(self, table, row, "total_ns", total_ns);
        check_cell(self, table, row, "bytes", bytes);
        rows++;
    }
    check(self, "copies", tra_table_row_count(table), rows);
}

/* How long the work runs alongside any that precedes it on its queue. */
static int64_t overlap_of(const model *self, const item *work)
{
    int64_t total = 0;
    for (int64_t time = work->start; time < work->end; time++) {
        bool is_shared = false;
        for (const item *other = self->work; other < self->work + self->work_count; other++)
            is_shared |= other->lane == work->lane && covers(other, time) &&
                         (other->start != work->start ? other->start < work->start
                          : other->end != work->end   ? other->end > work->end
                                                      : other < work);
        total += is_shared && self->is_in_window[time];
    }
    return total;
}

static void check_overlaps(const model *self)
{
    const tra_table *table = table_in(self->report, "overlaps");
    int64_t rows = 0;
    for (int queue = 0; queue < QUEUES; queue++) {
        int64_t spans = 0, count = 0, total = 0, largest = 0;
        for (const item *work = self->work; work < self->work + self->work_count; work++) {
            int64_t length = work->lane == queue ? overlap_of(self, work) : 0;
            spans += work->lane == queue && is_inside(self, work);
            count += length > 0;
            total += length;
            largest = length > largest ? length : largest;
        }
        if (!count)
            continue;
        int64_t row = row_of(table, "queue", queue_names[queue]);
        check_cell(self, table, row, "spans", spans);
        check_cell(self, table, row, "overlaps", count);
        check_cell(self, table, row, "overlap_ns", total);
        check_cell(self, table, row, "largest_ns", largest);
        rows++;
    }
    check(self, "overlaps", tra_table_row_count(table), rows);
}

START_TEST(every_table_agrees_with_the_model)
{
    for (int i = 0; i < SEEDS_PER_TEST; i++) {
        model self = {.seed = (uint64_t)_i * SEEDS_PER_TEST + (uint64_t)i};
        uint64_t state = self.seed;
        tra_trace *trace = new_trace("random");
        tra_options *options = OPTIONS("name=?", "name=nccl*", "name=copy");
        add_host_spans(&self, trace, &state);
        add_work(&self, trace, &state);
        add_window(&self, trace, &state, options);
        self.top = i % 2 ? QUEUES + i % 5 : 0;
        ASSERT_OK(tra_options_set_int(options, TRA_OPTION_TOP, self.top));
        self.report = report_from(tra_input_analyze_gpu, input_of_trace(trace), options);
        check_devices(&self);
        check_gaps(&self);
        check_markers(&self);
        check_launches(&self);
        check_copies(&self);
        check_overlaps(&self);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_table_agrees_with_the_model, 0, 10);
}
