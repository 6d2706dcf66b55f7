/* Random kernels and samples, against a calculation that visits every pair and nanosecond. */
#include "model/trace.h"
#include "support/random.h"
#include "support/support.h"

#include <math.h>

enum {
    NAMES = 3,
    GPUS = 2,
    MOST_KERNELS = 300,
    MOST_SAMPLES = 400,
    HORIZON = 1200,
    ROUNDS = 60,
};

static const char *const names[NAMES] = {"A", "B", "C"};

typedef struct item {
    int64_t gpu, start, end, name;
    double value;
} item;

typedef struct world {
    item kernels[MOST_KERNELS], samples[MOST_SAMPLES];
    int kernel_count, sample_count;
    bool is_counter;
    bool is_sparse; /* each sample is a series of its own, so the launches are indexed */
    int64_t skew;
    bool is_kept[2 * HORIZON]; /* the window */
    int kept_before[2 * HORIZON + 1];
} world;

typedef struct expected {
    int64_t samples, covered, points;
    double weighted, sum, min, max;
} expected;

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t kept_between(const world *self, int64_t start, int64_t end)
{
    return start < end ? self->kept_before[end] - self->kept_before[start] : 0;
}

static bool is_point(const world *self, const item *sample)
{
    return self->is_counter || sample->start == sample->end;
}

static int64_t end_of(const world *self, const item *sample)
{
    return is_point(self, sample) ? sample->start + 1 : sample->end;
}

static int64_t shared(const world *self, const item *kernel, const item *sample)
{
    if (kernel->gpu != sample->gpu)
        return 0;
    return kept_between(self, -lesser(-kernel->start, -sample->start),
                        lesser(kernel->end, end_of(self, sample)));
}

/* Shapes: points, runs that tile, runs that overlap, and a mixture. */
static void invent(world *self, int shape, uint64_t *random)
{
    self->kernel_count = self->is_sparse ? MOST_KERNELS : 1 + (int)random_below(random, 30);
    for (int i = 0; i < self->kernel_count; i++) {
        int64_t start = random_below(random, HORIZON);
        int64_t length = random_below(random, random_below(random, 3) ? 40 : HORIZON);
        self->kernels[i] = (item){random_below(random, GPUS), start, start + length, i % NAMES};
    }
    self->sample_count = 1 + (int)random_below(random, MOST_SAMPLES);
    int64_t tiled[GPUS] = {0};
    for (int i = 0; i < self->sample_count; i++) {
        item *sample = &self->samples[i];
        sample->gpu = random_below(random, GPUS);
        sample->start = shape == 1 ? tiled[sample->gpu] + (random_below(random, 9) == 0)
                                   : random_below(random, HORIZON);
        int64_t lengths[] = {0, 1 + random_below(random, 4), 1 + random_below(random, 60),
                             random_below(random, 3)};
        sample->end = tiled[sample->gpu] = sample->start + lengths[shape];
        sample->value = (double)(random_below(random, 4000) - 500) / 4;
    }
}

static tra_input *build(world *self, bool has_window, uint64_t *random)
{
    tra_trace *trace;
    int32_t tracks[GPUS], metrics[GPUS];
    ASSERT_OK(tra_trace_new("world", &trace));
    for (int i = 0; i < GPUS; i++) {
        ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "queue", NULL, NULL, i, &tracks[i]));
        ASSERT_OK(tra_trace_add_metric(trace,
                                       self->is_counter ? TRA_METRIC_COUNTER : TRA_METRIC_GAUGE,
                                       "m", NULL, i, &metrics[i]));
    }
    tra_error *error = NULL;
    for (const item *k = self->kernels; !error && k < self->kernels + self->kernel_count; k++)
        error = tra_trace_add_span(trace, tracks[k->gpu], TRA_KIND_KERNEL, names[k->name], NULL,
                                   NULL, k->start, k->end, 0, TRA_NULL_INT);
    for (const item *s = self->samples; !error && s < self->samples + self->sample_count; s++) {
        int32_t metric = metrics[s->gpu];
        if (self->is_sparse) {
            tra_series series = trace->series.items[metric];
            ASSERT_OK(
                tra_trace_add_track(trace, TRA_TRACK_QUEUE, "sensor", NULL, NULL, s->gpu, &metric));
            series.track = (uint32_t)metric;
            metric = (int32_t)tra_trace_find_series(trace, series);
        }
        error = tra_trace_add_sample(trace, metric, s->start - self->skew, s->end - self->skew,
                                     s->value);
    }
    for (int i = 0; !error && has_window && i < 6; i++) {
        int64_t start = random_below(random, HORIZON), end = start + 1 + random_below(random, 300);
        error = tra_trace_add_span(trace, tracks[0], TRA_KIND_MARKER, "step", NULL, NULL, start,
                                   end, 0, TRA_NULL_INT);
        memset(self->is_kept + start, true, (size_t)(end - start));
    }
    ASSERT_OK(error);
    for (int time = 0; time < 2 * HORIZON; time++)
        self->kept_before[time + 1] =
            self->kept_before[time] + (self->is_kept[time] || !has_window);
    return input_of_trace(keep_trace(trace));
}

static void see(expected *into, double value, int64_t time, bool as_point)
{
    into->min = into->samples ? fmin(into->min, value) : value;
    into->max = into->samples ? fmax(into->max, value) : value;
    into->samples++;
    into->points += as_point;
    into->sum += as_point ? value : 0;
    into->covered += as_point ? 0 : time;
    into->weighted += as_point ? 0 : value * (double)time;
}

/* Gives the number of samples that are in no kernel. */
static int64_t calculate(const world *self, expected *kernels)
{
    int64_t outside = 0;
    for (const item *s = self->samples; s < self->samples + self->sample_count; s++) {
        int running = 0;
        for (int i = 0; i < self->kernel_count; i++)
            running += shared(self, &self->kernels[i], s) > 0;
        outside += !running && kept_between(self, s->start, end_of(self, s));
        for (const item *k = self->kernels; running && k < self->kernels + self->kernel_count; k++)
            if (shared(self, k, s))
                see(&kernels[k->name], self->is_counter ? s->value / running : s->value,
                    shared(self, k, s), is_point(self, s));
    }
    return outside;
}

static bool is_near(double got, double want)
{
    return fabs(got - want) <= 1e-9 * fmax(1, fabs(want));
}

static double sum_of(const tra_table *table, const char *column)
{
    double sum = 0;
    for (int64_t row = 0; row < tra_table_row_count(table); row++)
        sum += isnan(cell_real(table, row, column)) ? 0 : cell_real(table, row, column);
    return sum;
}

static void check_kernel(const world *self, const tra_table *table, int64_t row, expected want)
{
    ck_assert_int_eq(cell_int(table, row, "samples"), want.samples);
    if (!want.samples) {
        ck_assert(isnan(cell_real(table, row, "mean")));
        return;
    }
    double mean =
        want.covered ? want.weighted / (double)want.covered : want.sum / (double)want.points;
    ck_assert(is_near(cell_real(table, row, "mean"), mean) &&
              cell_real(table, row, "min") == want.min && cell_real(table, row, "max") == want.max);
    ck_assert(self->is_counter ? is_near(cell_real(table, row, "sum"), want.sum)
                               : cell_int(table, row, "covered_ns") == want.covered);
}

START_TEST(agrees_with_brute_force)
{
    uint64_t random = (uint64_t)_i;
    for (int round = 0; round < ROUNDS; round++) {
        world self = {.is_counter = round % 3 == 0,
                      .is_sparse = round % 5 == 0,
                      .skew = random_below(&random, 99) - 50};
        bool has_window = round % 2;
        invent(&self, _i, &random);
        const tra_report *report = report_from(
            tra_input_correlate, build(&self, has_window, &random),
            OPTIONS(printed("skew=%d", (int)self.skew), has_window ? "within=step" : NULL));
        const tra_table *kernels = table_in(report, "kernels"),
                        *metrics = table_in(report, "metrics");
        expected want[NAMES] = {0};
        ck_assert_int_eq((int64_t)sum_of(metrics, "outside"), calculate(&self, want));
        ck_assert_int_eq((int64_t)sum_of(kernels, "samples"),
                         want[0].samples + want[1].samples + want[2].samples);
        for (int64_t row = 0; row < tra_table_row_count(kernels); row++)
            check_kernel(&self, kernels, row, want[*cell_text(kernels, row, "kernel") - 'A']);
        ck_assert(is_near(sum_of(kernels, "sum") + sum_of(metrics, "outside_total"),
                          sum_of(metrics, "total")));
    }
}
END_TEST

/* Six billion pairs of a kernel and a sample, which cannot be visited one by one. */
START_TEST(ten_thousand_kernels_at_once)
{
    enum {
        KERNELS = 10000,
        SAMPLES = 600000
    };
    tra_trace *trace;
    int32_t track, gauge;
    ASSERT_OK(tra_trace_new("deep", &trace));
    ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "queue", NULL, NULL, 0, &track));
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "m", NULL, 0, &gauge));
    tra_error *error = NULL;
    for (int i = 0; !error && i < KERNELS; i++)
        error = tra_trace_add_span(trace, track, TRA_KIND_KERNEL, "A", NULL, NULL, -i, SAMPLES + i,
                                   0, TRA_NULL_INT);
    for (int i = 0; !error && i < SAMPLES; i++)
        error = tra_trace_add_sample(trace, gauge, i, i + 1, i % 5);
    ASSERT_OK(error);
    tra_input *input = input_of_trace(keep_trace(trace));
    const tra_table *table = table_in(report_from(tra_input_correlate, input, NULL), "kernels");
    ck_assert_str_eq(cells(table, "samples,covered_ns,mean,min,max"),
                     "6000000000,6000000000,2.0,0.0,4.0");
    table =
        table_in(report_from(tra_input_correlate, input, OPTIONS("metric=m:counter")), "kernels");
    ck_assert(is_near(cell_real(table, 0, "sum"), 2.0 * SAMPLES));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_brute_force, 0, 4);
    tcase_add_test(tests, ten_thousand_kernels_at_once);
}
