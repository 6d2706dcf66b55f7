/* Prints the template instantiations that took over 5 ms, from a Clang trace or a folder of them.
 */
#include <traceanalysis/traceanalysis.h>

int main(int argc, char **argv)
{
    tra_input *input = NULL;
    tra_options *options = NULL;
    tra_reader *reader = NULL;
    tra_error *error = tra_input_new(&input);
    if (!error)
        error = tra_input_add_path(input, argc > 1 ? argv[1] : ".");
    if (!error)
        error = tra_options_new(&options);
    if (!error)
        error = tra_options_set(options, TRA_OPTION_TEMPLATES, "true");
    if (!error)
        error = tra_options_set(options, TRA_OPTION_MIN_DURATION, "5ms");
    if (!error)
        error = tra_reader_open(input, options, &reader);

    const tra_event *event;
    while (!error && !(error = tra_reader_next_event(reader, &event)) && event) {
        const char *detail = tra_event_detail(event);
        printf("%8.1f ms  %s\n",
               (double)(tra_event_end_ns(event) - tra_event_start_ns(event)) / 1e6,
               detail ? detail : tra_event_name(event));
    }

    int status = error ? 1 : 0;
    if (error)
        fprintf(stderr, "%s\n", tra_error_message(error));
    tra_error_free(error);
    tra_reader_free(reader);
    tra_options_free(options);
    tra_input_free(input);
    return status;
}
