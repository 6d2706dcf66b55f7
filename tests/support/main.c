/* Runs a suite, and frees what each test kept. */
#include "support.h"

#include <stdarg.h>
#include <stdlib.h>

typedef struct kept {
    struct kept *older;
    void *object;
    void (*release)(void *);
} kept;

static kept *newest;

void *keep(void *object, void (*release)(void *))
{
    kept *entry = malloc(sizeof *entry);
    ck_assert_ptr_nonnull(entry);
    *entry = (kept){newest, object, release};
    newest = entry;
    return object;
}

char *printed(const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    int size = vasprintf(&text, format, values);
    va_end(values);
    ck_assert_int_ge(size, 0);
    return keep(text, free);
}

static void release_kept(void)
{
    while (newest) {
        kept *entry = newest;
        newest = entry->older;
        entry->release(entry->object);
        free(entry);
    }
}

int main(int argc, char **argv)
{
    enum {
        SECONDS_PER_TEST = 300
    };
    (void)argc;
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, SECONDS_PER_TEST);
    tcase_add_checked_fixture(tests, NULL, release_kept);
    add_tests(tests);
    Suite *suite = suite_create(basename(argv[0]));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
