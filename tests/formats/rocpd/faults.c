/* Databases whose tables, rows or bytes are wrong. */
#include "fixtures.h"

#include "support/random.h"

#define ENDLESS                                                                                    \
    "AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT * FROM n"

typedef struct fault {
    const char *sql, *warning;
    int spans, samples;
} fault;

/* The whole database has 8 spans and 3 samples. */
static const fault rpd_faults[] = {
    {"DROP TABLE rocpd_op", "table rocpd_op is missing", 4, 3},
    {"DROP TABLE rocpd_api", "table rocpd_api is missing", 4, 3},
    {"DROP TABLE rocpd_api_ops", "table rocpd_api_ops is missing", 8, 3},
    {"DROP TABLE rocpd_string", "table rocpd_string is missing", 8, 3},
    {"DROP TABLE rocpd_monitor; DROP TABLE rocpd_kernelapi; DROP TABLE rocpd_metadata", NULL, 8, 0},
    {"ALTER TABLE rocpd_op DROP end", "rocpd_op has no column 'end'", 4, 3},
    {"ALTER TABLE rocpd_op DROP queueId; ALTER TABLE rocpd_api DROP tid", NULL, 8, 3},
    {"ALTER TABLE rocpd_op DROP end; ALTER TABLE rocpd_op ADD end AS (start + 1)",
     "rocpd_op has no column 'end'", 4, 3},
    {"UPDATE rocpd_op SET start = NULL WHERE id = 2",
     "skipped row 2 of rocpd_op, which has a time that is not a number", 7, 3},
    {"UPDATE rocpd_op SET end = 'soon' WHERE id < 3", "not a number (2 such cases", 6, 3},
    {"UPDATE rocpd_op SET end = x'01' WHERE id = 1", "not a number", 7, 3},
    {"UPDATE rocpd_op SET end = 1e300 WHERE id = 1", "not a number", 7, 3},
    {"UPDATE rocpd_op SET start = '' || start, end = end + 0.0", NULL, 8, 3},
    {"UPDATE rocpd_op SET end = start - 1 WHERE id = 1", "ends before it starts", 7, 3},
    {"UPDATE rocpd_op SET start = -9e18, end = 9e18 WHERE id = 1", "impossibly long", 7, 3},
    {"UPDATE rocpd_op SET start = 0, end = 0 WHERE id = 1", "time of 0", 7, 3},
    {"UPDATE rocpd_api SET end = 0 WHERE id = 1", "time of 0", 7, 3},
    {"UPDATE rocpd_op SET start = 0, end = 3e15 WHERE id = 1", "time of 0", 7, 3},
    {"UPDATE rocpd_op SET start = 0 WHERE id = 1", NULL, 8, 3},
    {"UPDATE rocpd_op SET gpuId = NULL WHERE id = 1", "names no GPU", 7, 3},
    {"UPDATE rocpd_op SET description_id = 99 WHERE id = 1",
     "row 1 of rocpd_op refers to id 99 of rocpd_string, which is missing", 8, 3},
    {"UPDATE rocpd_api SET apiName_id = NULL, pid = NULL", NULL, 8, 3},
    {"UPDATE rocpd_api_ops SET api_id = -api_id, op_id = nullif(op_id, 2)", NULL, 8, 3},
    {"UPDATE rocpd_monitor SET value = 'N/A' WHERE id = 1", "value that is not a number", 8, 2},
    {"UPDATE rocpd_monitor SET value = 9e999 WHERE id = 1", "value that is not a number", 8, 2},
    {"UPDATE rocpd_monitor SET monitorType = NULL WHERE id = 1", "names no metric", 8, 2},
    {"UPDATE rocpd_monitor SET end = 5 WHERE id = 2", "ends before it starts", 8, 2},
    {"CREATE VIEW kernel " ENDLESS, NULL, 8, 3},
    {"DROP TABLE rocpd_op; CREATE VIEW rocpd_op " ENDLESS, "rocpd_op is a view", 4, 3},
    {"DROP TABLE rocpd_string; CREATE VIEW rocpd_string " ENDLESS, "rocpd_string is a view", 8, 3},
    {"DROP TABLE rocpd_monitor; CREATE VIEW rocpd_monitor " ENDLESS, "monitor is a view", 8, 0},
};

/* The whole database has 6 spans and 4 samples. */
static const fault sdk_faults[] = {
    {"DROP TABLE rocpd_kernel_dispatch@", "table rocpd_kernel_dispatch is missing", 5, 4},
    {"DROP TABLE rocpd_event@", "table rocpd_event is missing", 6, 4},
    {"DROP TABLE rocpd_info_process@; DROP TABLE rocpd_info_thread@", NULL, 6, 4},
    {"DROP TABLE rocpd_region@; CREATE VIEW rocpd_region@ " ENDLESS, "is a view", 2, 4},
    {"UPDATE rocpd_kernel_dispatch@ SET agent_id = 99", "names no GPU", 5, 4},
    {"UPDATE rocpd_kernel_dispatch@ SET kernel_id = 99", "99 of rocpd_info_kernel_symbol", 6, 4},
    {"UPDATE rocpd_region@ SET event_id = 99, tid = NULL", "id 99 of rocpd_event", 6, 4},
    {"UPDATE rocpd_memory_copy@ SET start = NULL", "not a number", 5, 4},
    {"UPDATE rocpd_pmc_event@ SET pmc_id = 99 WHERE id = 1", "names no metric", 6, 3},
    {"UPDATE rocpd_pmc_event@ SET pmc_id = 99 WHERE id = 5", "id 99 of rocpd_info_pmc", 6, 4},
    {"UPDATE rocpd_pmc_event@ SET event_id = 99 WHERE id = 1", "belongs to no sample", 6, 3},
    {"UPDATE rocpd_pmc_event@ SET value = NULL WHERE id = 1", "not a number", 6, 3},
    {"INSERT INTO rocpd_sample@ VALUES (9, 99, 5, 8)", "on no known track", 6, 4},
};

static void check_fault(const char *path, const fault *expected)
{
    tra_input *input = input_of_path(path);
    tra_trace *trace = trace_of(input);
    ck_assert_int_eq(tra_trace_span_count(trace), expected->spans);
    ck_assert_int_eq(tra_trace_sample_count(trace), expected->samples);
    if (!expected->warning) {
        ck_assert_str_eq(diagnostic_messages(input), "");
        return;
    }
    ASSERT_CONTAINS(diagnostic_messages(input), expected->warning);
    ASSERT_FAILS(tra_input_load(input, OPTIONS("strict=1"), &trace), TRA_ERROR_DAMAGED, path);
}

START_TEST(an_rpd_fault_costs_only_its_rows)
{
    check_fault(rpd_database("trace.rpd", rpd_faults[_i].sql), &rpd_faults[_i]);
}
END_TEST

START_TEST(an_sdk_fault_costs_only_its_rows)
{
    check_fault(sdk_database("results.db", "_1", sdk_faults[_i].sql), &sdk_faults[_i]);
}
END_TEST

START_TEST(a_table_without_rowids_is_refused)
{
    const char *path = rpd_database(
        "trace.rpd", "DROP TABLE rocpd_string; CREATE TABLE rocpd_string (id PRIMARY KEY, string)"
                     "  WITHOUT ROWID");
    tra_trace *trace;
    ASSERT_FAILS(tra_input_load(input_of_path(path), NULL, &trace), TRA_ERROR_UNSUPPORTED,
                 "cannot read table rocpd_string");
}
END_TEST

START_TEST(a_long_string_is_refused_until_the_limit_is_raised)
{
    tra_input *input = input_of_path(rpd_database(
        "trace.rpd", "UPDATE rocpd_string SET string = hex(zeroblob(5000)) WHERE id = 10"));
    tra_trace *trace;
    ASSERT_FAILS(tra_input_load(input, OPTIONS("max-string=9000"), &trace), TRA_ERROR_LIMIT,
                 "max-string");
    ck_assert_str_eq(spans_of(input, "max-string=11000", "start_ns"),
                     "10 20 40 60 100 500 210 300");
}
END_TEST

enum {
    ROWS = 1500,
    PLACES = 300
};

/* Every op and sample is one that many_rows() wrote. */
static bool is_faithful(const tra_trace *trace)
{
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (trace->tracks.items[span->track].type == TRA_TRACK_QUEUE &&
            (span->start % 10 || span->end != span->start + 7))
            return false;
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const tra_sample *sample = &trace->samples.items[i];
        if (sample->end != sample->start + 10 || sample->value * 10 != (double)sample->start)
            return false;
    }
    return true;
}

START_TEST(a_cut_database_keeps_whole_rows)
{
    size_t size;
    const char *bytes = read_file(rpd_database("trace.rpd", many_rows(ROWS, "i")), &size);
    uint64_t random = 1;
    int64_t most_events = 0;
    for (int i = 0; i < PLACES; i++) {
        size_t kept = 16 + (size_t)random_below(&random, i < 20 ? 200 : (int64_t)size - 16);
        tra_input *input = input_of_path(write_bytes("cut.rpd", bytes, kept));
        tra_trace *trace;
        tra_error *error = keep_error(tra_input_load(input, NULL, &trace));
        if (error) {
            ck_assert_msg(kept < size / 4 && tra_error_code(error) == TRA_ERROR_DAMAGED &&
                              strstr(tra_error_message(error), "cut short"),
                          "%zu bytes: %s", kept, tra_error_message(error));
            continue;
        }
        ck_assert_msg(is_faithful(trace) && diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED) == 1,
                      "%zu bytes", kept);
        most_events =
            tra_max(most_events, tra_trace_span_count(trace) + tra_trace_sample_count(trace));
        tra_trace_free(trace);
    }
    ck_assert_int_gt(most_events, 2 * ROWS - 200);
}
END_TEST

/* SQLite keeps no checksums, so a flipped value cannot be noticed; the rest must hold. */
START_TEST(flipped_bytes_give_events_or_a_clear_error)
{
    size_t size;
    char *bytes = read_file(_i ? sdk_database("results.db", "_1", "")
                               : rpd_database("trace.rpd", many_rows(ROWS / 3, "i")),
                            &size);
    uint64_t random = 2;
    int errors = 0, warnings = 0;
    for (int i = 0; i < PLACES; i++) {
        /* A page has its structure at its start, and its first rows at its end. */
        size_t page = (size_t)random_below(&random, (int64_t)size / 1024) * 1024;
        size_t at = page + (size_t)(i % 2 ? random_below(&random, 24)
                                          : 1023 - random_below(&random, i % 4 ? 60 : 1024));
        char saved = bytes[at];
        bytes[at] = (char)(saved ^ (1 + random_below(&random, 255)));
        tra_input *input = input_of_path(write_bytes("flipped", bytes, size));
        bytes[at] = saved;
        tra_trace *trace;
        tra_error *error = keep_error(tra_input_load(input, NULL, &trace));
        if (error)
            ck_assert_msg(strstr(tra_error_message(error), "flipped"), "byte %zu: %s", at,
                          tra_error_message(error));
        else
            ck_assert_int_le(tra_trace_span_count(trace), ROWS / 3 + 4);
        errors += error != NULL;
        warnings += diagnostic_count(input, TRA_DIAGNOSTIC_DAMAGED) > 0;
        tra_trace_free(trace);
    }
    ck_assert(errors > 0 && warnings > 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_rpd_fault_costs_only_its_rows, 0, COUNT_OF(rpd_faults));
    tcase_add_loop_test(tests, an_sdk_fault_costs_only_its_rows, 0, COUNT_OF(sdk_faults));
    tcase_add_test(tests, a_table_without_rowids_is_refused);
    tcase_add_test(tests, a_long_string_is_refused_until_the_limit_is_raised);
    tcase_add_test(tests, a_cut_database_keeps_whole_rows);
    tcase_add_loop_test(tests, flipped_bytes_give_events_or_a_clear_error, 0, 2);
}
