/* The digest alone, which demangles last, against the whole report. */
#include "formats/json/fixtures.h"

static tra_input *unit_of_functions(void)
{
    static const char *const symbols[] = {
        "_ZN3BoxC1Ev",     "_ZN3BoxC2Ev",     "_ZN3BoxD0Ev",  "_ZN3BoxD2Ev",  "_ZN3BoxD1Ev",
        "_ZN3Big5VecD1Ev", "_ZN3Big5VecD2Ev", "_ZN1BCI11AEi", "_ZN1BCI21AEi", "main"};
    const char *events = "";
    for (int i = 0; i < COUNT_OF(symbols); i++)
        events =
            printed("%s{'ph':'X','name':'OptFunction','ts':%d,'dur':%d,'args':{'detail':'%s'}},",
                    events, 1000 * i, 1 << i, symbols[i]);
    return input_of_json(printed("[%s{'ph':'X','name':'Backend','ts':0,'dur':20000},{'ph':'X','"
                                 "name':'ExecuteCompiler','ts':0,'dur':20000}]",
                                 events));
}

START_TEST(variants_are_one_function_and_look_alikes_are_not)
{
    tra_input *input = unit_of_functions();
    const tra_options *digest = OPTIONS("table=digest");
    tra_report *alone = report_from(tra_input_analyze_build, input, digest);
    tra_report *whole = report_from(tra_input_analyze_build, input, NULL);
    ck_assert_str_eq(cells(table_in(alone, "functions"), "total_ns"),
                     "512000 384000 64000 32000 28000 3000");
    ck_assert_str_eq(cells(table_in(alone, "functions"), "name,count,units"),
                     cells(table_in(whole, "functions"), "name,count,units"));
    char *text;
    ASSERT_OK(tra_report_render(alone, digest, &text));
    ASSERT_CONTAINS(text, "Clang traced 1 unit");
    tra_text_free(text);
    fail_each_allocation_of_report(tra_input_analyze_build, input, digest);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, variants_are_one_function_and_look_alikes_are_not);
}
