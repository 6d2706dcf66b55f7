/* Prints the five commands that held up the last run of ninja most, from a log or a build folder.
 */
#include <traceanalysis/traceanalysis.h>

int main(int argc, char **argv)
{
    tra_input *input = NULL;
    tra_report *report = NULL;
    tra_table *commands = NULL;
    tra_error *error = tra_input_new(&input);
    if (!error)
        error = tra_input_add_path(input, argc > 1 ? argv[1] : ".ninja_log");
    if (!error)
        error = tra_input_analyze_build(input, NULL, &report);
    if (!error)
        error = tra_report_get_table(report, "commands", &commands);

    for (int64_t row = 0; !error && row < tra_table_row_count(commands) && row < 5; row++) {
        const char *output;
        int64_t weighted_ns;
        error = tra_table_get_text(commands, row, "output", &output, NULL);
        if (!error)
            error = tra_table_get_int(commands, row, "weighted_ns", &weighted_ns);
        if (!error)
            printf("%8.2f s  %s\n", (double)weighted_ns / 1e9, output);
    }

    int status = error ? 1 : 0;
    if (error)
        fprintf(stderr, "%s\n", tra_error_message(error));
    tra_error_free(error);
    tra_table_free(commands);
    tra_report_free(report);
    tra_input_free(input);
    return status;
}
