/* These are failures: a disagreement between the scanner and yajl, on one object or a whole file; a
 * result that depends on where the buffer ends, or on threads; and recovery slow enough to pass the
 * time limit. */
#include "fuzz/fuzz.h"
#include "agreement.h"
#include "model/options.h"
#include "outcome.h"

enum {
    BUFFER_BYTES = 128 * 1024, /* the cursor's */
    SMALLEST_PIECE = 16,
    REPEATED_BYTES = 600 * 1024,
};

static tra_options *options_for(const char *scanner, const char *content)
{
    tra_options *options;
    FUZZ_ASSERT(!tra_options_new(&options) &&
                !tra_options_set(options, TRA_OPTION_SCANNER, scanner) &&
                !tra_options_set(options, TRA_OPTION_TABLE, content) &&
                !tra_options_set(options, TRA_OPTION_MAX_DEPTH, "20") &&
                !tra_options_set(options, TRA_OPTION_MAX_STRING, "900"));
    return options;
}

/* It frees the options. */
static tra_buffer outcome_with(tra_text file, tra_options *options, bool has_places)
{
    tra_buffer out = outcome_of(tra_input_list_events, file, options, has_places);
    tra_options_free(options);
    return out;
}

static tra_buffer outcome(tra_text file, const char *scanner, const char *content, bool has_places)
{
    return outcome_with(file, options_for(scanner, content), has_places);
}

static tra_buffer outcome_on_threads(tra_text file, size_t piece_bytes, const char *content)
{
    tra_options *options = options_for("auto", content);
    options->threads = 2;
    options->piece_bytes = piece_bytes;
    return outcome_with(file, options, true);
}

static void assert_same(tra_buffer a, tra_buffer b)
{
    FUZZ_ASSERT(tra_text_equals(tra_buffer_text(&a), tra_buffer_text(&b)));
    tra_buffer_free(&a);
    tra_buffer_free(&b);
}

/* Reads the file after so many newlines that the first buffer ends after `size` of its bytes. */
static tra_buffer outcome_split(tra_text file, size_t size, const char *content)
{
    tra_buffer padded = {0};
    tra_buffer_repeat(&padded, '\n', BUFFER_BYTES - size);
    tra_buffer_add_text(&padded, file);
    tra_buffer out = outcome(tra_buffer_text(&padded), "auto", content, false);
    tra_buffer_free(&padded);
    return out;
}

static void read_repeated(tra_text file, size_t from)
{
    tra_buffer many = {0};
    tra_buffer_add(&many, file.data, from);
    while (many.size < REPEATED_BYTES && !many.failed)
        tra_buffer_add(&many, file.data + from, file.size - from);
    tra_buffer out = outcome(tra_buffer_text(&many), "auto", "metadata", false);
    tra_buffer_free(&out);
    tra_buffer_free(&many);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_text file = {(const char *)data, size};
    const char *brace = size > 1 ? memchr(data + 1, '{', size - 1) : NULL;
    if (!brace)
        return 0;
    size_t first = (size_t)(brace - file.data), choice = 0;
    FUZZ_ASSERT(compare_scanners_with_yajl((tra_text){brace, size - first}) != DISAGREED);
    const char *content = size % 4 ? "spans" : size % 8 ? "samples" : "metadata";
    assert_same(outcome(file, "auto", content, true), outcome(file, "off", content, true));

    /* The costly checks are made on some inputs only. */
    for (size_t i = 0; i < size; i++)
        choice = choice * 31 + data[i];
    if (choice % 16 == 0 && size < BUFFER_BYTES / 2)
        assert_same(outcome_split(file, 0, content),
                    outcome_split(file, choice / 16 % size, content));
    if (choice % 4 == 2)
        assert_same(outcome(file, "auto", content, true),
                    outcome_on_threads(file, SMALLEST_PIECE + choice / 4 % (size / 2), content));
    if (choice % 512 == 1)
        read_repeated(file, first + choice / 512 % (size - first));
    return 0;
}
