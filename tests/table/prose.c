/* The sentences of a digest. */
#include "support/support.h"

#include "table/prose.h"

static const char *paragraph(const tra_report *report, size_t index)
{
    ck_assert_uint_lt(index, report->sections.count);
    return report->sections.items[index].heading;
}

START_TEST(figures_follow_their_words)
{
    tra_prose prose = {tra_report_new()};
    tra_begin_sentence(&prose);
    tra_say_count(&prose, "", 1, "copy", "copies");
    tra_say_count(&prose, " of ", 2, "copy", "copies");
    tra_say_time(&prose, " took ", 1500000);
    tra_say(&prose, ".");
    tra_begin_sentence(&prose);
    tra_say_share(&prose, "That is ", 1, 3);
    tra_say_share(&prose, ", ", 1, 0);
    tra_say_ratio(&prose, " or ", 0.5);
    tra_end_paragraph(&prose, ".");
    tra_end_paragraph(&prose, "");
    ck_assert_uint_eq(prose.report->sections.count, 1);
    ck_assert_str_eq(paragraph(prose.report, 0),
                     "1 copy of 2 copies took 1.50 ms. That is 33.3%, 0.0% or 50.0%.");
    tra_report_free(prose.report);
    tra_prose_release(&prose);
}
END_TEST

START_TEST(a_long_name_is_cut_between_characters)
{
    tra_prose prose = {tra_report_new(), 4};
    tra_say_name(&prose, "", TRA_TEXT("abcd"));
    tra_say_name(&prose, " ", TRA_TEXT("abc\xC3\xA9"));
    tra_end_paragraph(&prose, "");
    ck_assert_str_eq(paragraph(prose.report, 0), "abcd abc...");
    tra_report_free(prose.report);
    tra_prose_release(&prose);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, figures_follow_their_words);
    tcase_add_test(tests, a_long_name_is_cut_between_characters);
}
