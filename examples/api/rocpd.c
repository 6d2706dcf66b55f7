/* Prints the mean of one sampled metric, such as sclk, during each kernel of a rocpd database. */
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
    if (argc != 2 && argc != 3) {
        fprintf(stderr, "usage: %s DATABASE [METRIC]\n", argv[0]);
        return 2;
    }
    tra_input *input;
    tra_options *options;
    tra_report *report;
    tra_table *kernels;
    check(tra_input_new(&input));
    check(tra_input_add_path(input, argv[1]));
    check(tra_options_new(&options));
    check(tra_options_set(options, TRA_OPTION_METRIC, argc == 3 ? argv[2] : "sclk"));
    check(tra_input_correlate(input, options, &report));
    check(tra_report_get_table(report, "kernels", &kernels));

    for (int64_t row = 0; row < tra_table_row_count(kernels); row++) {
        const char *kernel;
        double mean; /* NaN if no sample covers the kernel */
        check(tra_table_get_text(kernels, row, "kernel", &kernel, NULL));
        check(tra_table_get_real(kernels, row, "mean", &mean));
        printf("%10.1f  %s\n", mean, kernel);
    }
    tra_table_free(kernels);
    tra_report_free(report);
    tra_options_free(options);
    tra_input_free(input);
    return 0;
}
