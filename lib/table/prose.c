#include "table/prose.h"

#include "base/escape.h"
#include "base/number.h"

#include <inttypes.h>

void tra_say(tra_prose *prose, const char *words)
{
    tra_buffer_add_string(&prose->text, words);
}

void tra_say_format(tra_prose *prose, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(&prose->text, format, values);
    va_end(values);
}

void tra_say_name(tra_prose *prose, const char *words, tra_text name)
{
    tra_say(prose, words);
    prose->text.failed |= !TRA_PUSH(&prose->names, (uint32_t)prose->text.size);
    tra_escape_name(&prose->text, name, prose->longest_name);
    prose->text.failed |= !TRA_PUSH(&prose->names, (uint32_t)prose->text.size);
}

void tra_say_time(tra_prose *prose, const char *words, tra_int128 nanoseconds)
{
    tra_say(prose, words);
    tra_print_duration(&prose->text, (double)nanoseconds);
}

static void say_percentage(tra_prose *prose, const char *words, double percentage)
{
    tra_say(prose, words);
    tra_print_fixed(&prose->text, percentage, 1);
    tra_say(prose, "%");
}

void tra_say_ratio(tra_prose *prose, const char *words, double ratio)
{
    say_percentage(prose, words, 100 * ratio);
}

void tra_say_share(tra_prose *prose, const char *words, tra_int128 part, tra_int128 whole)
{
    say_percentage(prose, words, whole ? 100 * (double)part / (double)whole : 0);
}

void tra_say_count(tra_prose *prose, const char *words, int64_t count, const char *one,
                   const char *many)
{
    tra_say_format(prose, "%s%" PRId64 " %s", words, count, count == 1 ? one : many);
}

void tra_begin_sentence(tra_prose *prose)
{
    tra_say(prose, prose->text.size ? " " : "");
}

void tra_end_paragraph(tra_prose *prose, const char *words)
{
    tra_say(prose, words);
    if (prose->text.size || prose->text.failed)
        tra_report_add_text(prose->report, &prose->text, &prose->names, NULL);
    prose->names.count = 0;
}

void tra_end_heading(tra_prose *prose, tra_table *table)
{
    prose->text.failed |= tra_table_status(table) != NULL;
    tra_report_add_text(prose->report, &prose->text, &prose->names, table);
}

void tra_prose_release(tra_prose *prose)
{
    tra_buffer_free(&prose->text);
    free(prose->names.items);
}
