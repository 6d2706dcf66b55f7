/* Writes traces as a timeline or as folded stacks. */
#include "cli/cli.h"

#include <string.h>

int main(int argc, char **argv)
{
    const cli_flag flags[] = {
        {"output", "FILE", "the file to write; - for standard output, with --timeline", 'o'},
        {0},
    };
    const cli_program program = {
        .name = "tra-convert",
        .operands = "PATH... -o FILE",
        .description = "Writes traces as one timeline, in the format of FILE's extension:\n"
                       "  .pftrace  for ui.perfetto.dev\n"
                       "  .json     Chrome JSON, which these programs also read\n"
                       "  .html     a page that needs no network\n"
                       "  .folded   stacks for flame graph tools\n"
                       "A further .gz compresses it. For example:\n"
                       "  tra-convert build --min-duration 1ms -o build.pftrace",
        .flags = flags,
        .calls = "timeline",
        .flags_of_1_0 = "output timeline arguments by " CLI_FILTERS_1_0,
        .least_paths = 1,
    };
    cli self;
    cli_start(&self, &program, argc, argv);
    const char *output = cli_value(&self, "output");
    if (!output)
        cli_misuse(&self, "name the file to write with -o, such as -o trace.pftrace");
    if (strcmp(output, "-") == 0)
        output = "/dev/stdout";
    tra_input *input = cli_input(&self, self.paths, self.path_count);
    return cli_finish(&self, tra_input_write_timeline(input, self.options, output));
}
