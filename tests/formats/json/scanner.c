/* The scanner against yajl. */
#include "agreement.h"
#include "fixtures.h"
#include "objects.h"

START_TEST(the_scanner_agrees_with_yajl)
{
    ck_assert(judge_objects(compare_scanners_with_yajl));
}
END_TEST

START_TEST(the_scanner_takes_ordinary_events)
{
    ck_assert_int_eq(compare_scanners_with_yajl(
                         tra_text_of(json("{'ph': 'X', 'name': 'C:\\\\a.h', 'ts': 1.5, 'args': "
                                          "{'Input Dims': [[1, 2], []], 'ok': true}}"))),
                     AGREED);
    ck_assert_int_eq(compare_scanners_with_yajl(tra_text_of(json("{'name':'\\u0041'}"))), DECLINED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_scanner_agrees_with_yajl);
    tcase_add_test(tests, the_scanner_takes_ordinary_events);
}
