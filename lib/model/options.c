#include "model/options.h"

#include "base/number.h"
#include "model/option_types.h"
#include "model/trace.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces" /* the list says {0} for any empty structure */
static const tra_options defaults = {
#define TRA_OPTION(type, field, initial, ...) .field = initial,
#include "model/option_list.h"
#undef TRA_OPTION
};
#pragma GCC diagnostic pop

/* clang-format off */
#define TRA_CHOICES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
#define TRA_WORDINGS(...) .wordings = (const tra_option_wording[]){__VA_ARGS__, {0}}
/* clang-format on */

static const tra_option all[] = {
#define TRA_OPTION(type, field, initial, ...)                                                      \
    {&tra_option_type_##type, offsetof(tra_options, field), sizeof(tra_option_##type), __VA_ARGS__},
#include "model/option_list.h"
#undef TRA_OPTION
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `each` */
#define FOR_EACH_OPTION(each)                                                                      \
    for (const tra_option *each = all; each < all + TRA_COUNT(all); each++)
/* NOLINTEND(bugprone-macro-parentheses) */

const tra_option *tra_option_at(size_t index)
{
    return index < TRA_COUNT(all) ? &all[index] : NULL;
}

static void *field_of(const tra_options *options, const tra_option *option)
{
    return (char *)options + option->offset;
}

static void reset(tra_options *options, const tra_option *option)
{
    if (option->type->release)
        option->type->release(field_of(options, option));
    memcpy(field_of(options, option), field_of(&defaults, option), option->size);
    options->is_given[option - all] = false;
}

static const tra_option *find_option(const char *name)
{
    FOR_EACH_OPTION (each)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

bool tra_options_given(const tra_options *options, const char *name)
{
    const tra_option *option = find_option(name);
    return option && options->is_given[option - all];
}

static tra_error *refuse_name(const char *name)
{
    tra_buffer names = {0};
    FOR_EACH_OPTION (each)
        tra_buffer_add_item(&names, each->name);
    return tra_error_with_choices(tra_text_of(name), &names,
                                  "there is no option called '%s'; there are", name);
}

tra_error *tra_options_new(tra_options **options)
{
    TRA_REQUIRE_OUTPUT(options);
    *options = malloc(sizeof **options);
    if (!*options)
        return tra_error_memory();
    **options = defaults;
    return NULL;
}

tra_error *tra_options_set(tra_options *options, const char *name, const char *value)
{
    TRA_REQUIRE(options);
    TRA_REQUIRE(name);
    TRA_REQUIRE(value);
    const tra_option *option = find_option(name);
    if (!option)
        return refuse_name(name);
    TRA_TRY(option->type->set(option, field_of(options, option), value));
    options->is_given[option - all] = true;
    return NULL;
}

tra_error *tra_options_set_int(tra_options *options, const char *name, int64_t value)
{
    tra_buffer text = {0};
    tra_print_int(&text, value);
    const char *digits = tra_buffer_string(&text);
    tra_error *error = text.failed ? tra_error_memory() : tra_options_set(options, name, digits);
    tra_buffer_free(&text);
    return error;
}

tra_error *tra_options_set_progress(tra_options *options, tra_progress_fn callback, void *context)
{
    TRA_REQUIRE(options);
    options->progress = callback;
    options->progress_context = context;
    return NULL;
}

const tra_options *tra_options_or_defaults(const tra_options *options)
{
    return options ? options : &defaults;
}

tra_error *tra_options_copy(tra_options *copy, const tra_options *from)
{
    from = tra_options_or_defaults(from);
    *copy = *from;
    bool ok = true;
    FOR_EACH_OPTION (each) {
        if (!each->type->copy)
            continue;
        memset(field_of(copy, each), 0, each->size);
        ok &= each->type->copy(field_of(copy, each), field_of(from, each));
    }
    return ok ? NULL : tra_error_memory();
}

tra_error *tra_options_copy_some(tra_options *copy, const tra_options *from,
                                 bool (*is_copied)(const tra_option *option))
{
    TRA_TRY(tra_options_copy(copy, from));
    FOR_EACH_OPTION (each)
        if (!is_copied(each))
            reset(copy, each);
    return NULL;
}

void tra_options_release(tra_options *options)
{
    FOR_EACH_OPTION (each)
        reset(options, each);
}

void tra_options_free(tra_options *options)
{
    if (options)
        tra_options_release(options);
    free(options);
}

static bool is_set(const tra_options *options, const tra_option *option)
{
    const void *field = field_of(options, option);
    return option->type->is_set ? option->type->is_set(field)
                                : memcmp(field, field_of(&defaults, option), option->size) != 0;
}

bool tra_options_have_filters(const tra_options *options)
{
    FOR_EACH_OPTION (each)
        if (each->group == TRA_GROUP_FILTERS && is_set(options, each))
            return true;
    return false;
}

static bool sets_window(const tra_option *option)
{
    return strcmp(option->name, TRA_OPTION_FROM) == 0 || strcmp(option->name, TRA_OPTION_TO) == 0 ||
           strcmp(option->name, TRA_OPTION_WITHIN) == 0 ||
           strcmp(option->name, TRA_OPTION_OCCURRENCES) == 0;
}

bool tra_options_filter_beyond_window(const tra_options *options)
{
    FOR_EACH_OPTION (each)
        if (each->group == TRA_GROUP_FILTERS && is_set(options, each) && !sets_window(each))
            return true;
    return false;
}

uint32_t tra_options_kinds(const tra_options *options)
{
    return options->kinds ? options->kinds : TRA_ALL_KINDS & ~TRA_KIND_BIT(TRA_KIND_SUMMARY);
}

bool tra_options_want_table(const tra_options *options, const char *name)
{
    return !options->table || strcmp(options->table, name) == 0;
}

bool tra_options_want_digest(const tra_options *options)
{
    return options->table && strcmp(options->table, "digest") == 0;
}

tra_error *tra_options_check_table(const tra_options *options, const char *const *names)
{
    int index;
    return options->table
               ? tra_option_choose(TRA_OPTION_TABLE, names, tra_text_of(options->table), &index)
               : NULL;
}
