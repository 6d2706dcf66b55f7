/* Markdown, the data of the report page, and writing to files. */
#include "formats/json/fixtures.h"
#include "support/spans.h"
#include "table/prose.h"

#define SPACE "\xC2\xA0"

static tra_table *table_of(size_t count, const char *format)
{
    static const tra_column_spec columns[] = {
        {"name", TRA_AS_TEXT}, {"self_ns", TRA_AS_DURATION}, {"id", TRA_AS_NUMBER, TRA_HIDDEN}};
    tra_table *table = keep_table(TRA_TABLE_OF(columns));
    tra_buffer name = {0};
    for (size_t i = 0; i < count; i++, name.size = 0) {
        tra_buffer_format(&name, count > 1 ? "%s%zu" : "%s", format, i);
        tra_table_put_text(table, tra_buffer_text(&name));
        tra_table_put_int(table, 1500 + (int64_t)i);
        tra_table_put_int(table, 7);
    }
    tra_buffer_free(&name);
    return table;
}

static const char *rendered(const tra_table *table, const char *format)
{
    char *text;
    ASSERT_OK(tra_table_render(table, OPTIONS(format), &text));
    return keep(text, free);
}

static const char *rendered_report(const tra_report *report, const tra_options *options)
{
    char *text;
    ASSERT_OK(tra_report_render(report, options, &text));
    return keep(text, free);
}

START_TEST(a_name_is_one_cell_of_code)
{
    static const char *const cases[][2] = {
        {"*a* @b <i>", "`*a* @b <i>`"}, {"a|b\nc", "`a\\|b\\x0ac`"}, {"a\\|b", "`a\\x5c\\|b`"},
        {"`a``", "``` `a`` ```"},       {" a ", "`  a  `"},          {"\xFF", "`\xEF\xBF\xBD`"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(
            rendered(table_of(1, cases[i][0]), "format=markdown"),
            printed("| name | self |\n|:--|--:|\n| %s | 1.50" SPACE "us |\n", cases[i][1]));
    ck_assert_str_eq(rendered(table_of(0, ""), "format=markdown"),
                     "| name | self |\n|:--|--:|\n\n*No rows.*\n");
}
END_TEST

static tra_report *report_of(size_t items, size_t tables, const tra_table *table)
{
    tra_report *report = keep_report(tra_report_new());
    tra_prose prose = {report};
    tra_say_name(&prose, "In MPI_Init, 2*3 and ", TRA_TEXT("a|\n# `b"));
    for (size_t i = 0; i < items; i++)
        tra_say_name(&prose, i ? "\n  " : ":\n  ", TRA_TEXT("a rather long name of an item"));
    tra_end_paragraph(&prose, ".");
    for (size_t i = 0; i < tables; i++) {
        tra_say_name(&prose, "By ", TRA_TEXT("<m>"));
        tra_end_heading(&prose, tra_table_share(table));
    }
    tra_prose_release(&prose);
    return report;
}

START_TEST(the_verdict_comes_before_the_tables)
{
    ck_assert_str_eq(
        rendered_report(report_of(1, 1, table_of(3, "f")), OPTIONS("format=markdown", "top=1")),
        "In MPI_Init, 2\\*3 and `` a|\\x0a# `b ``:\n- `a rather long name of an item`.\n\n"
        "### By `<m>`\n\n| name | self |\n|:--|--:|\n| `f0` | 1.50" SPACE "us |\n\n"
        "*... and 2 more*\n");
}
END_TEST

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(markdown_fits_a_comment_and_says_what_it_lacks)
{
    const tra_table *table = table_of(5000, "a name that is long enough to fill the comment ");
    const char *text = rendered_report(report_of(9000, 3, table), OPTIONS("format=markdown"));
    ck_assert(strlen(text) <= 60000 && strlen(text) > 40000);
    size_t rows = count_of(text, "| `a name") / 3;
    ck_assert_int_eq(count_of(text, printed("*... and %zu more*", 5000 - rows)), 3);
    ASSERT_CONTAINS(text, printed("\n- and %zu more\n", 9000 - count_of(text, "- `a rather")));

    text = rendered_report(report_of(0, 600, table_of(2, "a name that is long enough for it")),
                           OPTIONS("format=markdown"));
    ck_assert_int_le(strlen(text), 60000);
    ASSERT_CONTAINS(text, "more*\n\n*The rest is left out, to fit a comment.*\n");
}
END_TEST

START_TEST(a_document_repeats_the_warnings)
{
    const char *path = write_text("in/cut.json", "[{\"ph\":\"X\",\"ts\":1,\"dur\":2},{\"ph");
    tra_table *table = table_from(tra_input_summarize, input_of_path(path), NULL);
    ASSERT_CONTAINS(rendered(table, "format=markdown"), "> **Warning:** `in/cut.json: ");
    ASSERT_CONTAINS(rendered(table, "format=html"), "\"cut.json\",\"warnings\":[\"in/cut.json: ");
    ck_assert(!strstr(rendered(table, "format=text"), "cut.json"));

    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input_of_path(path), NULL, &reader));
    ASSERT_OK(tra_reader_save(reader, scratch_path("events.md")));
    tra_reader_free(reader);
    ASSERT_CONTAINS(read_file(scratch_path("events.md"), NULL), "> **Warning:** `in/cut.json: ");
}
END_TEST

START_TEST(a_page_cuts_a_big_table_and_holds_no_markup_of_a_name)
{
    const char *page = rendered(table_of(1200, "</script><!--"), "format=html");
    ASSERT_CONTAINS(page, "\"rowCount\":1000,\"omitted\":200,");
    ck_assert_int_eq(count_of(page, "</script>"), 2);
    ck_assert_int_eq(count_of(page, "<!--"), 0);
}
END_TEST

START_TEST(a_file_takes_its_format_from_its_extension)
{
    const tra_table *table = table_of(2, "f");
    static const char *const cases[][2] = {{"a.MD", "markdown"},
                                           {"a.html", "html"},
                                           {"a.csv", "csv"},
                                           {"a.json", "json"},
                                           {"a.txt", "text"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *format, *path = scratch_path(cases[i][0]);
        ASSERT_OK(tra_table_format_of_path(printed("%s.gz", path), &format));
        ck_assert_str_eq(format, cases[i][1]);
        ASSERT_OK(tra_table_save(table, NULL, path));
        ck_assert_str_eq(read_file(path, NULL), rendered(table, printed("format=%s", format)));
    }
    ASSERT_OK(tra_table_save(table, OPTIONS("format=text"), scratch_path("a.html")));
    ck_assert_str_eq(read_file(scratch_path("a.html"), NULL), rendered(table, "format=text"));
    ASSERT_OK(tra_table_save(table, NULL, scratch_path("a.csv.gz")));
    ck_assert_mem_eq(read_file(scratch_path("a.csv.gz"), NULL), "\x1F\x8B", 2);
}
END_TEST

START_TEST(a_failure_leaves_the_old_file)
{
    const char *path = write_text("out/a.md", "old");
    tra_report *report = report_of(0, 1, table_of(1, "f"));
    ASSERT_FAILS(tra_report_save(report, OPTIONS("table=none"), path), TRA_ERROR_ARGUMENT, "none");
    ASSERT_FAILS(tra_report_save(report, NULL, scratch_path("out/a.pdf")), TRA_ERROR_ARGUMENT,
                 "names no format");
    ck_assert_str_eq(read_file(path, NULL), "old");
    ck_assert_str_eq(entries_of(scratch_path("out")), "a.md");
}
END_TEST

typedef struct rendering {
    const tra_report *report;
    const tra_options *options;
    const char *expected;
} rendering;

static tra_error *render_again(void *context)
{
    const rendering *self = context;
    char *text;
    TRA_TRY(tra_report_render(self->report, self->options, &text));
    bool is_same = strcmp(text, self->expected) == 0;
    tra_text_free(text);
    allow_allocations();
    ck_assert(is_same);
    return NULL;
}

START_TEST(running_out_of_memory_never_gives_less)
{
    tra_input *input = input_of_json(CLANG_TRACE);
    tra_report *report;
    ASSERT_OK(tra_input_compare(input, input_of_json(CLANG_TRACE), OPTIONS("top=2"), &report));
    rendering self = {keep_report(report), OPTIONS(_i ? "format=html" : "format=markdown")};
    self.expected = rendered_report(report, self.options);
    fail_each_allocation(render_again, &self);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_name_is_one_cell_of_code);
    tcase_add_test(tests, the_verdict_comes_before_the_tables);
    tcase_add_test(tests, markdown_fits_a_comment_and_says_what_it_lacks);
    tcase_add_test(tests, a_document_repeats_the_warnings);
    tcase_add_test(tests, a_page_cuts_a_big_table_and_holds_no_markup_of_a_name);
    tcase_add_test(tests, a_file_takes_its_format_from_its_extension);
    tcase_add_test(tests, a_failure_leaves_the_old_file);
    tcase_add_loop_test(tests, running_out_of_memory_never_gives_less, 0, 2);
}
