/* Prints the spans of an OTF2 archive as a call tree for each location. */
#include <traceanalysis/traceanalysis.h>

#include <stdio.h>
#include <stdlib.h>

static void check(tra_error *error)
{
    if (error) {
        fprintf(stderr, "%s\n", tra_error_message(error));
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s ARCHIVE\n", argv[0]);
        return 2;
    }
    tra_input *input;
    tra_options *options;
    tra_reader *reader;
    check(tra_input_new(&input));
    check(tra_input_add_path(input, argv[1]));
    check(tra_options_new(&options));
    check(tra_options_set(options, TRA_OPTION_TABLE, "spans"));
    check(tra_options_set(options, TRA_OPTION_NESTING, "true"));
    check(tra_reader_open(input, options, &reader));

    for (int64_t track = TRA_NULL_INT;;) {
        const tra_event *span;
        check(tra_reader_next_event(reader, &span));
        if (!span)
            break;
        if (tra_event_track_id(span) != track) {
            const char *process = tra_event_process(span);
            printf("%s: %s\n", process ? process : "?", tra_event_track(span));
            track = tra_event_track_id(span);
        }
        printf("%12.3f us  %*s%s%s\n",
               (double)(tra_event_end_ns(span) - tra_event_start_ns(span)) / 1e3,
               2 * (int)tra_event_depth(span), "", tra_event_name(span),
               tra_event_flags(span) & TRA_FLAG_OVERLAPS ? " (overlaps)" : "");
    }
    tra_reader_free(reader);
    tra_options_free(options);
    tra_input_free(input);
    return 0;
}
