#include "analyze/group/names.h"

#include "base/demangle.h"
#include "base/glob.h"
#include "base/text.h"

#include <pthread.h>

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

/* Takes off the number at the end, if `mark` comes before it. */
static tra_text without_number(tra_text name, char mark)
{
    size_t size = name.size;
    while (size && tra_is_digit(name.data[size - 1]))
        size--;
    return size > 1 && size < name.size && name.data[size - 1] == mark
               ? tra_text_trim((tra_text){name.data, size - 1})
               : name;
}

/* How many digits follow the "0x" of an address at this place; 0 if none starts there. */
static size_t address_digits(tra_text name, size_t at)
{
    enum {
        FEWEST_DIGITS = 6
    };
    if (name.data[at] != '0' || at + 1 == name.size || name.data[at + 1] != 'x' ||
        (at && tra_is_letter_or_digit(name.data[at - 1])))
        return 0;
    size_t end = at + 2;
    while (end < name.size && name.data[end] && strchr("0123456789abcdefABCDEF", name.data[end]))
        end++;
    return end - at - 2 >= FEWEST_DIGITS ? end - at - 2 : 0;
}

tra_text tra_short_name(tra_buffer *out, tra_text name)
{
    tra_text kept = without_number(tra_function_name(tra_demangle(out, name)), '#');
    if (tra_text_starts_with(kept, TRA_TEXT("triton_")))
        kept = without_number(kept, '_');
    /* What is kept lies in `out`, and only moves towards its start. */
    out->size = 0;
    for (size_t at = 0; at < kept.size; at++) {
        size_t digits = address_digits(kept, at);
        out->data[out->size++] = kept.data[at];
        if (digits) {
            out->data[out->size++] = 'x';
            at += digits + 1;
        }
    }
    return tra_buffer_text(out);
}

/* A pattern matches at the start of a word or, after a star, anywhere. Case and underscores count
 * for nothing. The first row to match a function's own name wins, and only then do its template
 * arguments count. */
static const struct {
    const char *name, *patterns;
} classes[] = {
    /* A compiled kernel is named after the operators around it, which it need not carry out. */
    {"elementwise", "tritonpoi"},
    {"reduction", "tritonred tritonper"},
    {"copy", "amdrocclrfill amdrocclrcopy"},
    {"communication",
     "nccl rccl msccl nvshmem rocshmem oneccl crossdevicereduce allreduce allgather reducescatter "
     "alltoall all2all quickreduce deepep::intranode deepep::internode deepep::dispatch "
     "deepep::combine"},
    {"attention", "attention attn fmha flashfwd flashbwd flash::flash sdpa mladecode "
                  "flashinfer::batchprefill flashinfer::batchdecode"},
    {"normalization", "layernorm rmsnorm batchnorm groupnorm instancenorm bnfw bnbw softmax "
                      "rowwisemoments gammabetabackward"},
    {"convolution",
     "convol conv1d conv2d conv3d convfwd convbwd convdepthwise naiveconv groupedconv "
     "miopenconv miopensp3 igemmfwd igemmbwd igemmwrw implicitgemm fprop dgrad wgrad "
     "winograd im2col im2d2col col2im *cudnn"},
    {"gemm",
     "cijk *gemm *gemv matmul mulmat bmm nvjet splitkreduce wvsplitk wvspltk tritontem tritonmm"},
    {"reduction", "reduce reduction argmax argmin"},
    {"elementwise", "elementwise multitensorapply catarraybatchedcopy actandmul rotaryembedding"},
    {"other", ""},
};

enum {
    OTHER = TRA_COUNT(classes) - 1,
    MOST_PATTERNS = 128,
    BUCKETS = 1024,
};

/* The patterns by their first two bytes, as a trace may have a name for every kernel. */
static struct {
    struct {
        tra_text text;
        uint8_t row, next; /* the next of its bucket, plus 1 */
        bool is_anywhere;
    } items[MOST_PATTERNS];
    uint8_t first[BUCKETS]; /* plus 1 */
} patterns;

static size_t bucket_at(const char *text)
{
    return (size_t)(text[0] & 31) << 5 | (size_t)(text[1] & 31);
}

static void index_patterns(void)
{
    uint8_t count = 0;
    for (size_t row = 0; row < OTHER; row++) {
        for (tra_text rest = tra_text_of(classes[row].patterns);
             rest.data && count < MOST_PATTERNS;) {
            tra_text text = tra_text_take_until(&rest, ' ');
            patterns.items[count].is_anywhere = tra_text_take_prefix(&text, TRA_TEXT("*"));
            patterns.items[count].text = text;
            patterns.items[count].row = (uint8_t)row;
            patterns.items[count].next = patterns.first[bucket_at(text.data)];
            patterns.first[bucket_at(text.data)] = ++count;
        }
    }
}

static bool starts_word(tra_text name, size_t at)
{
    return !at || !tra_is_letter(name.data[at - 1]) ||
           (is_upper(name.data[at]) && !is_upper(name.data[at - 1]));
}

static bool starts_with_pattern(tra_text text, tra_text pattern)
{
    size_t matched = 0;
    for (size_t at = 0; at < text.size && matched < pattern.size; at++)
        if (text.data[at] != '_' && (text.data[at] | 0x20) != pattern.data[matched++])
            return false;
    return matched == pattern.size;
}

static size_t first_matching_row(tra_text name)
{
    size_t row = OTHER;
    for (size_t at = 0; at + 1 < name.size; at++)
        for (size_t i = patterns.first[bucket_at(name.data + at)]; i;
             i = patterns.items[i - 1].next)
            if (patterns.items[i - 1].row < row &&
                (patterns.items[i - 1].is_anywhere || starts_word(name, at)) &&
                starts_with_pattern(tra_text_after(name, at), patterns.items[i - 1].text))
                row = patterns.items[i - 1].row;
    return row;
}

static tra_text built_in_class(tra_text short_name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_patterns);
    size_t row = first_matching_row(tra_text_take_until(&short_name, '<'));
    return tra_text_of(classes[row == OTHER ? first_matching_row(short_name) : row].name);
}

static tra_gpu_use use_of(tra_text class)
{
    return tra_text_equals(class, TRA_TEXT("communication")) ? TRA_USE_COMMUNICATION
           : tra_text_equals(class, TRA_TEXT("copy"))        ? TRA_USE_COPY
                                                             : TRA_USE_COMPUTE;
}

static bool is_built_in(tra_text class)
{
    for (size_t row = 0; row < TRA_COUNT(classes); row++)
        if (tra_text_equals(class, tra_text_of(classes[row].name)))
            return true;
    return false;
}

tra_work_class tra_class_of(const tra_options *options, tra_text name, bool is_copy,
                            tra_buffer *scratch)
{
    tra_text short_name = tra_short_name(scratch, name);
    tra_text built_in = is_copy ? TRA_TEXT("copy") : built_in_class(short_name);
    for (uint32_t i = 0; options && i < options->classes.globs.count; i++) {
        const tra_pool *globs = &options->classes.globs.items[i];
        tra_text own = tra_pool_text(&options->classes.names, i + 1);
        if (tra_glob_any(globs, name) || tra_glob_any(globs, short_name))
            return (tra_work_class){own, use_of(is_built_in(own) ? own : built_in)};
    }
    return (tra_work_class){built_in, use_of(built_in)};
}
