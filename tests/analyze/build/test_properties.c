/* The report on seeded random builds, against brute force. */
#include "base/buffer.h"
#include "base/demangle.h"
#include "fixtures.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    UNITS = 6,
    EVENTS = 120,
    SETS = 7,
    NAMES = 400,
    US = 1000,
};

typedef struct unit {
    event events[2 * EVENTS];
    int parents[EVENTS], names[EVENTS];
} unit;

typedef struct cost {
    int64_t count, total, self, outer, units;
} cost;

/* A random forest of function instantiations; a name's set is its number modulo SETS. Each is
 * also emitted, so that it can be advised. */
static void write_unit(uint64_t *seed, unit *self, int number)
{
    int time = 0, open = -1;
    for (int i = 0; i < EVENTS || open >= 0;) {
        time += 3 + (int)random_below(seed, 20);
        if (open >= 0 && (i == EVENTS || random_below(seed, 9) < 5)) {
            self->events[open].end = time;
            open = self->parents[open];
            continue;
        }
        int name = self->names[i] = (int)random_below(seed, NAMES);
        self->events[i] =
            (event){"InstantiateFunction", printed("s%d<%d>", name % SETS, name), time};
        self->parents[i] = open;
        open = i++;
    }
    for (int i = 0; i < EVENTS; i++)
        self->events[EVENTS + i] = (event){
            "OptFunction", printed("_Z2s%dILi%dEEvv", self->names[i] % SETS, self->names[i]),
            time + 2 * i + 1, time + 2 * i + 2};
    write_trace(printed("out/%d.json", number), 19, self->events, 2 * EVENTS);
}

static int64_t length_of(const unit *self, int i)
{
    return (int64_t)(self->events[i].end - self->events[i].start) * US;
}

static cost cost_of(const unit *units, int group, int modulus)
{
    cost sum = {0};
    for (const unit *each = units; each < units + UNITS; each++) {
        int64_t before = sum.count;
        for (int i = 0; i < EVENTS; i++) {
            int parent = each->parents[i];
            if (parent >= 0 && each->names[parent] % modulus == group)
                sum.self -= length_of(each, i);
            if (each->names[i] % modulus != group)
                continue;
            while (parent >= 0 && each->names[parent] % modulus != group)
                parent = each->parents[parent];
            sum.count++;
            sum.total += length_of(each, i);
            sum.self += length_of(each, i);
            sum.outer += parent < 0 ? length_of(each, i) : 0;
        }
        sum.units += sum.count > before;
    }
    return sum;
}

static void check_costs(const tra_table *table, const unit *units, int modulus)
{
    int64_t counted = 0, wrong = 0;
    for (int64_t row = 0; row < tra_table_row_count(table); row++) {
        const char *name = cell_text(table, row, "name");
        int group = (int)strtol(modulus == SETS ? name + 1 : strchr(name, '<') + 1, NULL, 10);
        cost want = cost_of(units, group, modulus);
        cost got = {cell_int(table, row, "count"), cell_int(table, row, "total_ns"),
                    cell_int(table, row, "self_ns"), cell_int(table, row, "outer_ns"),
                    cell_int(table, row, "units")};
        wrong += memcmp(&want, &got, sizeof want) != 0;
        counted += got.count;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(counted, (int64_t)UNITS * EVENTS);
}

/* The time of shared templates that no shared template encloses: the most that advice may count. */
static int64_t outermost_shared_time(const unit *units)
{
    bool is_shared[NAMES];
    for (int name = 0; name < NAMES; name++)
        is_shared[name] = cost_of(units, name, NAMES).units > 1;
    int64_t sum = 0;
    for (const unit *each = units; each < units + UNITS; each++) {
        for (int i = 0; i < EVENTS; i++) {
            int parent = each->parents[i];
            while (parent >= 0 && !is_shared[each->names[parent]])
                parent = each->parents[parent];
            sum += is_shared[each->names[i]] && parent < 0 ? length_of(each, i) : 0;
        }
    }
    return sum;
}

static const char *as_json(tra_input *input, const tra_options *options)
{
    char *text;
    ASSERT_OK(tra_report_render(report_from(tra_input_analyze_build, input, options),
                                OPTIONS("format=json", "top=7"), &text));
    return keep(text, free);
}

START_TEST(templates_agree_with_brute_force)
{
    uint64_t seed = (uint64_t)_i;
    static unit units[UNITS];
    for (int i = 0; i < UNITS; i++)
        write_unit(&seed, &units[i], i);
    tra_input *input = input_of_path(scratch_path("out"));
    tra_report *report = report_from(tra_input_analyze_build, input, OPTIONS("threads=4"));
    check_costs(table_in(report, "templates"), units, NAMES);
    check_costs(table_in(report, "template_sets"), units, SETS);

    tra_table *advice = table_in(report, "advice");
    int64_t counted = 0, most = outermost_shared_time(units);
    for (int64_t row = 0; row < tra_table_row_count(advice); row++)
        counted += cell_int(advice, row, "instantiations_ns");
    ck_assert_int_le(counted, most);
    ck_assert(counted > most / 10 * 9 || !tra_can_demangle());

    ck_assert(strcmp(as_json(input, OPTIONS("threads=4", "top=7", "explain=s1<*")),
                     as_json(input, OPTIONS("explain=s1<*"))) == 0);
}
END_TEST

START_TEST(weights_agree_with_brute_force)
{
    enum {
        COMMANDS = 60
    };
    uint64_t seed = (uint64_t)_i;
    int starts[COMMANDS], ends[COMMANDS], running[COMMANDS * 6] = {0};
    tra_buffer log = {0};
    tra_buffer_add_string(&log, "# ninja log v5\n");
    for (int i = 0, end = 0; i < COMMANDS; i++) {
        ends[i] = end += (int)random_below(&seed, 6);
        starts[i] = (int)tra_max(end - random_below(&seed, 15), 0);
        tra_buffer_format(&log, "%d\t%d\t0\t%d\t%d\n", starts[i], end, i, i);
        for (int at = starts[i]; at < end; at++)
            running[at]++;
    }
    tra_report *report =
        report_from(tra_input_analyze_build, input_of_text(tra_buffer_string(&log)), NULL);
    tra_buffer_free(&log);
    tra_table *commands = table_in(report, "commands");
    int64_t sum = 0, busy = 0, serial = 0;
    for (int i = 0; i < COMMANDS; i++) {
        double want = 0;
        for (int at = starts[i]; at < ends[i]; at++)
            want += 1e6 / running[at];
        int64_t got =
            cell_int(commands, row_of(commands, "output", printed("%d", i)), "weighted_ns");
        ck_assert(fabs((double)got - want) < 1);
        sum += got;
    }
    for (int at = 0; at < COUNT_OF(running); at++) {
        busy += running[at] ? 1000000 : 0;
        serial += running[at] == 1 ? 1000000 : 0;
    }
    ck_assert_int_eq(sum, busy);
    ck_assert_int_eq(cell_int(table_in(report, "runs"), 0, "serial_ns"), serial);
}
END_TEST

START_TEST(a_very_deep_chain_is_shortened)
{
    enum {
        DEPTH = 20000
    };
    static event events[DEPTH];
    for (int i = 0; i < DEPTH; i++)
        events[i] = (event){"Source", printed("%d.h", i), 2 * i, 2 * (2 * DEPTH - i)};
    tra_input *input = input_of_path(write_trace("deep.json", 19, events, DEPTH));
    tra_report *report =
        report_from(tra_input_analyze_build, input, OPTIONS("table=explain", "explain=19999.h"));
    const char *chain = cell_text(table_in(report, "explain"), 0, "via");
    ASSERT_CONTAINS(chain, "30.h > 31.h > ... > 19967.h > 19968.h");
    ck_assert_int_lt(strlen(chain), 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, templates_agree_with_brute_force, 0, 4);
    tcase_add_loop_test(tests, weights_agree_with_brute_force, 0, 8);
    tcase_add_test(tests, a_very_deep_chain_is_shortened);
}
