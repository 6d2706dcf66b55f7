#include "fixtures.h"

#include "base/buffer.h"

static void add_event(tra_buffer *text, const event *each, int version)
{
    bool is_paired = version >= 19 && strcmp(each->name, "Source") == 0;
    tra_buffer_format(text, "{\"pid\":1,\"tid\":1,\"ts\":%d,\"name\":\"%s\",", each->start,
                      each->name);
    if (each->detail)
        tra_buffer_format(text, "\"args\":{\"detail\":\"%s\"},", each->detail);
    if (is_paired)
        tra_buffer_format(
            text,
            "\"cat\":\"Source\",\"ph\":\"b\",\"id\":0},{\"pid\":1,\"tid\":1,\"ts\":%d,"
            "\"cat\":\"Source\",\"ph\":\"e\",\"id\":0,\"name\":\"Source\"},",
            each->end);
    else
        tra_buffer_format(text, "\"ph\":\"X\",\"dur\":%d},", each->end - each->start);
}

const char *write_trace(const char *name, int version, const event *events, int count)
{
    tra_buffer text = {0};
    tra_buffer_add_string(&text, "{\"traceEvents\":[");
    for (int i = count - 1; i >= 0; i--)
        add_event(&text, &events[i], version);
    tra_buffer_add_string(&text, "{\"pid\":1,\"tid\":2,\"ts\":0,\"ph\":\"X\",\"dur\":9,\"name\":"
                                 "\"Total Frontend\",\"args\":{\"count\":1,\"avg ms\":0}}],"
                                 "\"beginningOfTime\":1700000000000000}");
    const char *path = write_bytes(name, text.data, text.size);
    tra_buffer_free(&text);
    return path;
}

static const char *in_microseconds(const char *cells)
{
    char *text = printed("%s", cells), *to = text;
    for (const char *at = text; *at;) {
        if (strncmp(at, "000", 3) == 0 && (at[3] == ',' || at[3] == ' ' || !at[3]))
            at += 3;
        else
            *to++ = *at++;
    }
    *to = '\0';
    return text;
}

const char *table_cells(tra_input *input, const char *table, const char *columns,
                        const char *setting)
{
    tra_report *whole = report_from(tra_input_analyze_build, input, OPTIONS(setting));
    tra_report *alone =
        report_from(tra_input_analyze_build, input, OPTIONS(printed("table=%s", table), setting));
    ck_assert_int_eq(tra_report_table_count(alone), 1);
    const char *text = cells(table_in(alone, table), columns);
    ck_assert_str_eq(cells(table_in(whole, table), columns), text);
    return in_microseconds(text);
}

const char *digest_of(tra_input *input, const tra_options *options)
{
    char *text;
    ASSERT_OK(
        tra_report_render(report_from(tra_input_analyze_build, input, options), options, &text));
    const char *copy = printed("%s", text);
    tra_text_free(text);
    return copy;
}
