#include "outcome.h"

#include <stdlib.h>

static void must(const tra_error *error)
{
    if (error)
        abort();
}

static void add_table(tra_buffer *out, const tra_table *table, const tra_options *options)
{
    char *text;
    must(tra_table_render(table, options, &text));
    tra_buffer_add_string(out, text);
    tra_text_free(text);
}

tra_buffer outcome_of(outcome_call *call, tra_text file, tra_options *options, bool has_places)
{
    tra_input *input;
    must(tra_input_new(&input));
    must(tra_input_add_memory(input, "memory", file.data, file.size));
    must(tra_options_set(options, TRA_OPTION_FORMAT, "json"));
    tra_buffer out = {0};
    tra_table *table = NULL, *warnings;
    tra_error *error = call(input, options, &table);
    /* Whatever is mended must then be valid. */
    if (error && strstr(tra_error_message(error), "it could not be mended"))
        abort();
    if (!error)
        add_table(&out, table, options);
    else if (has_places)
        tra_buffer_add_string(&out, tra_error_message(error));
    must(tra_input_list_diagnostics(input, &warnings));
    if (has_places)
        add_table(&out, warnings, options);
    else
        tra_buffer_format(&out, "%lld", (long long)tra_table_row_count(warnings));
    tra_table_free(warnings);
    tra_table_free(table);
    tra_error_free(error);
    tra_input_free(input);
    return out;
}
