#include "support/spans.h"

#include <stdlib.h>

START_TEST(a_stream_gets_what_a_file_does)
{
    static const char *const formats[] = {"perfetto", "chrome", "html", "folded"};
    tra_input *input = input_of_trace(trace_of_spans("f[0,30000] g[10000,20000] | q:k[0,5000]"));
    tra_options *options = OPTIONS(printed("timeline=%s", formats[_i]));
    char *bytes;
    size_t size, file_size;
    FILE *stream = open_memstream(&bytes, &size);
    ASSERT_OK(tra_input_stream_timeline(input, options, stream));
    const char *file = read_file(converted(input, options, "out"), &file_size);
    ck_assert(size > 0 && size == file_size && memcmp(bytes, file, size) == 0);
    fclose(stream);
    free(bytes);
}
END_TEST

START_TEST(no_format_or_no_room_is_an_error)
{
    tra_input *input = input_of_trace(trace_of_spans("f[0,30]"));
    FILE *stream = fopen("/dev/full", "w");
    ASSERT_FAILS(tra_input_stream_timeline(input, NULL, stream), TRA_ERROR_ARGUMENT,
                 "set 'timeline'");
    ASSERT_FAILS(tra_input_stream_timeline(input, OPTIONS("timeline=chrome"), stream), TRA_ERROR_IO,
                 "cannot write");
    fclose(stream);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stream_gets_what_a_file_does, 0, 4);
    tcase_add_test(tests, no_format_or_no_room_is_an_error);
}
