#include "formats/json/fixtures.h"
#include "support/spans.h"
#include "table/report.h"
#include "write/table/table_writer.h"

#include <errno.h>

static tra_table *table_of_names(const char *const *names)
{
    static const tra_column_spec columns[] = {{"name", TRA_AS_TEXT, TRA_SHOWN},
                                              {"total_ns", TRA_AS_DURATION, TRA_SHOWN},
                                              {"count", TRA_AS_COUNT, TRA_SPARE},
                                              {"unused", TRA_AS_REAL, TRA_SHOWN}};
    tra_table *table = keep_table(TRA_TABLE_OF(columns));
    for (; *names; names++) {
        tra_table_put_string(table, *names);
        tra_table_put_int(table, 1500000);
        tra_table_put_int(table, 1234567);
        tra_table_put_null(table);
    }
    return table;
}

#define NAMES(...) table_of_names((const char *[]){__VA_ARGS__, NULL})

static const char *rendered(const tra_table *table, const tra_options *options)
{
    char *text;
    ASSERT_OK(tra_table_render(table, options, &text));
    return keep(text, free);
}

START_TEST(text_is_aligned_and_readable)
{
    ck_assert_str_eq(
        rendered(NAMES("a", "\xE6\x97\xA5\xE6\x9C\xAC\xE8\xAA\x9E", "left out"), OPTIONS("top=2")),
        "name      total      count\n"
        "a       1.50 ms  1,234,567\n"
        "\xE6\x97\xA5\xE6\x9C\xAC\xE8\xAA\x9E  1.50 ms  1,234,567\n"
        "... and 1 more\n");
    ck_assert_str_eq(rendered(table_of_names((const char *[]){NULL}), NULL),
                     "name  total  unused\n(no rows)\n");
}
END_TEST

START_TEST(narrow_text_drops_spare_columns_and_shortens_the_middle)
{
    ck_assert_str_eq(
        rendered(NAMES("std::vector<std::basic_string<char>>::push_back"), OPTIONS("width=30")),
        "name                     total\n"
        "std::vect...push_back  1.50 ms\n");
}
END_TEST

START_TEST(every_style_has_its_unit)
{
    static const tra_column_spec columns[] = {{"a", TRA_AS_BYTES},         {"b", TRA_AS_NUMBER},
                                              {"c", TRA_AS_SHARE},         {"d", TRA_AS_BANDWIDTH},
                                              {"e", TRA_AS_REAL_DURATION}, {"f", TRA_AS_REAL},
                                              {"g", TRA_AS_REAL},          {"h", TRA_AS_REAL}};
    static const double reals[] = {0.256, 3.0 * (1 << 30), 12.5, 0.001234, 123456.7, 1e-9};
    tra_table *table = keep_table(TRA_TABLE_OF(columns));
    tra_table_put_int(table, 2048);
    tra_table_put_int(table, 12345);
    for (int i = 0; i < COUNT_OF(reals); i++)
        tra_table_put_real(table, reals[i]);
    ASSERT_CONTAINS(rendered(table, NULL),
                    "2.00 KiB  12345  25.6%  3.00 GiB/s  12.5 ns  0.00123  123,457  1e-09\n");
}
END_TEST

START_TEST(names_stay_text_in_every_format)
{
    tra_table *table = NAMES("=cmd", "a,\"b\"\n", "", "\033[2J\xC2\x9B", "\xFF\xED\xA0\x80 ok\\");
    ck_assert_str_eq(cell_text(table, 4, "name"), "\xFF\xED\xA0\x80 ok\\");
#define LOST "\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD"
    ASSERT_CONTAINS(rendered(table, OPTIONS("format=csv")),
                    "name,total_ns,count,unused\n'=cmd,1500000,1234567,\n"
                    "\"a,\"\"b\"\"\n\",1500000,1234567,\n\"\",");
    ASSERT_CONTAINS(rendered(table, OPTIONS("format=csv")), LOST " ok\\,");
    const char *as_json = rendered(table, OPTIONS("format=json"));
    ASSERT_CONTAINS(as_json, "[\n{\"name\":\"=cmd\",\"total_ns\":1500000,\"count\":1234567,"
                             "\"unused\":null},\n{\"name\":\"a,\\\"b\\\"\\n\"");
    ASSERT_CONTAINS(as_json, "\"\\u001b[2J");
    ASSERT_CONTAINS(as_json, LOST " ok\\\\\"");
    ASSERT_CONTAINS(rendered(table, NULL), "\\x1b[2J\\u009b");
}
END_TEST

START_TEST(a_tree_is_indented)
{
    tra_table *tree =
        table_from(tra_input_summarize, input_of_trace(trace_of_spans("m[0,9] f[0,5] g[0,1]")),
                   OPTIONS("by=stack"));
    ASSERT_CONTAINS(rendered(tree, OPTIONS("width=80")), "\n  f   ");
    ASSERT_CONTAINS(rendered(tree, NULL), "\n    g ");
}
END_TEST

static const char *rendered_report(const tra_report *report, const tra_options *options)
{
    char *text;
    ASSERT_OK(tra_report_render(report, options, &text));
    return keep(text, free);
}

static tra_error *render_again(void *report)
{
    char *text;
    tra_error *error = tra_report_render(report, NULL, &text);
    allow_allocations();
    if (!error)
        ck_assert_str_eq(text, rendered_report(report, NULL));
    tra_text_free(text);
    return error;
}

START_TEST(a_report_is_a_digest_an_object_or_its_main_table)
{
    tra_report *report = keep_report(tra_report_new());
    tra_report_add_table(report, "first", tra_table_share(NAMES("a")));
    tra_report_add_table(report, "second", tra_table_share(table_of_names((const char *[]){NULL})));
    ASSERT_CONTAINS(rendered_report(report, NULL), "1,234,567\n\nsecond\nname");
    ASSERT_CONTAINS(rendered_report(report, OPTIONS("format=json")),
                    "null}\n],\n\"second\":[]\n}\n");
    ASSERT_CONTAINS(rendered_report(report, OPTIONS("format=csv")), "\na,1500000");
    ck_assert_str_eq(rendered_report(report, OPTIONS("format=json", "table=second")), "[]\n");
    ASSERT_FAILS(tra_report_write(report, OPTIONS("table=third"), stdout), TRA_ERROR_ARGUMENT,
                 "it has first, second");

    tra_buffer text = {0};
    tra_buffer_add_string(&text, "one two three four\n  five six seven\033");
    tra_report_add_text(report, &text, &(tra_indexes){0}, NULL);
    tra_buffer_free(&text);
    ck_assert_str_eq(rendered_report(report, OPTIONS("width=13")),
                     "one two three\nfour\n  five six\n  seven\\x1b\n");
    tra_report_add_section(report, "rows", tra_table_share(NAMES("a")));
    fail_each_allocation(render_again, report);
}
END_TEST

START_TEST(a_reader_writes_what_listing_gives)
{
    static const char *const formats[] = {"format=text", "format=csv", "format=json"};
    tra_input *input = input_of_json(CLANG_TRACE);
    tra_options *options = OPTIONS(formats[_i], "nesting=1", "top=4");
    tra_reader *reader;
    FILE *stream = fopen(scratch_path("out"), "w");
    ASSERT_OK(tra_reader_open(input, options, &reader));
    ASSERT_OK(tra_reader_write(reader, stream));
    tra_reader_free(reader);
    ck_assert_int_eq(fclose(stream), 0);
    ck_assert_str_eq(read_file(scratch_path("out"), NULL),
                     rendered(table_from(tra_input_list_events, input, NULL), options));
}
END_TEST

START_TEST(a_full_disk_is_an_error)
{
    FILE *full = fopen("/dev/full", "w");
    tra_error *error = keep_error(tra_table_write(NAMES("a"), NULL, full));
    ck_assert(tra_error_code(error) == TRA_ERROR_IO && tra_error_errno(error) == ENOSPC);
    (void)fclose(full);
}
END_TEST

START_TEST(a_formula_is_guarded_after_blanks)
{
    const char *csv = rendered(NAMES("\t=a", "\r=b", " \n@c", "\td"), OPTIONS("format=csv"));
    ASSERT_CONTAINS(csv, "\n'\t=a,");
    ASSERT_CONTAINS(csv, "\n\"'\r=b\",");
    ASSERT_CONTAINS(csv, "\n\"' \n@c\",");
    ASSERT_CONTAINS(csv, "\n\td,");
}
END_TEST

START_TEST(no_control_reaches_a_terminal)
{
    /* NOLINTBEGIN(misc-misleading-bidirectional): they are what is tested */
    const char *name = "\xC2\x80\xC2\x9B\xD8\x9C\xE2\x80\x8F\xE2\x80\xAA\xE2\x80\xAE\xE2\x81\xA6"
                       "\xE2\x81\xA9\xC2\xA0\xE2\x80\xAF";
    /* NOLINTEND(misc-misleading-bidirectional) */
    const char *spelled = "\\u0080\\u009b\\u061c\\u200f\\u202a\\u202e\\u2066\\u2069"
                          "\xC2\xA0\xE2\x80\xAF";
    ASSERT_CONTAINS(rendered(NAMES(name), NULL), spelled);
    ASSERT_FAILS(tra_input_summarize(input_of_path(name), NULL, &(tra_table *){0}),
                 TRA_ERROR_NOT_FOUND, spelled);
    tra_output output = {0};
    tra_write_paragraph(&output, name, 0);
    ASSERT_CONTAINS(tra_buffer_string(&output.buffer), spelled);
    tra_buffer_free(&output.buffer);
}
END_TEST

START_TEST(a_heading_stays_text)
{
    static const tra_column_spec columns[] = {{"arg:a,\"\033", TRA_AS_COUNT, TRA_SHOWN}};
    tra_table *table = keep_table(TRA_TABLE_OF(columns));
    tra_table_put_int(table, 1);
    ASSERT_CONTAINS(rendered(table, NULL), "arg:a,\"\\x1b\n");
    ck_assert_str_eq(rendered(table, OPTIONS("format=csv")), "\"arg:a,\"\"\033\"\n1\n");
    ASSERT_CONTAINS(rendered(table, OPTIONS("format=json")), "{\"arg:a,\\\"\\u001b\":1}");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_is_aligned_and_readable);
    tcase_add_test(tests, narrow_text_drops_spare_columns_and_shortens_the_middle);
    tcase_add_test(tests, every_style_has_its_unit);
    tcase_add_test(tests, names_stay_text_in_every_format);
    tcase_add_test(tests, a_tree_is_indented);
    tcase_add_test(tests, a_report_is_a_digest_an_object_or_its_main_table);
    tcase_add_loop_test(tests, a_reader_writes_what_listing_gives, 0, 3);
    tcase_add_test(tests, a_full_disk_is_an_error);
    tcase_add_test(tests, a_formula_is_guarded_after_blanks);
    tcase_add_test(tests, no_control_reaches_a_terminal);
    tcase_add_test(tests, a_heading_stays_text);
}
