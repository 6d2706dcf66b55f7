#include "formats/pytorch_words.h"

#include "base/text.h"
#include "model/arguments.h"

tra_span_role tra_pytorch_role(tra_text category, tra_text name)
{
    if (tra_text_equals(category, TRA_TEXT("cpu_op")) ||
        tra_text_equals(category, TRA_TEXT("Operator")))
        return tra_text_starts_with(name, TRA_TEXT("autograd::engine::evaluate_function"))
                   ? TRA_SPAN_BACKWARD
               : tra_text_equals(name, TRA_TEXT("record_param_comms")) ? TRA_SPAN_COLLECTIVE
                                                                       : TRA_SPAN_OPERATOR;
    if (tra_text_equals(category, TRA_TEXT("gpu_user_annotation")))
        return TRA_SPAN_REPEAT;
    return tra_text_equals(name, TRA_TEXT(TRA_PYTORCH_ALLOCATION)) ? TRA_SPAN_ALLOCATION
                                                                   : TRA_SPAN_ORDINARY;
}

/* In bytes; 0 if the type is unknown. */
static int64_t element_size(tra_text dtype)
{
    static const struct {
        const char *name;
        int64_t size;
    } types[] = {{"Byte", 1},   {"Char", 1},     {"Bool", 1},         {"Short", 2},
                 {"Half", 2},   {"BFloat16", 2}, {"UInt16", 2},       {"Int", 4},
                 {"Float", 4},  {"UInt32", 4},   {"ComplexHalf", 4},  {"Long", 8},
                 {"Double", 8}, {"UInt64", 8},   {"ComplexFloat", 8}, {"ComplexDouble", 16}};
    for (size_t i = 0; i < TRA_COUNT(types); i++)
        if (tra_text_equals_any_case(dtype, tra_text_of(types[i].name)))
            return types[i].size;
    return tra_text_starts_with(dtype, TRA_TEXT("Float8_"));
}

static tra_text text_in(tra_text arguments, tra_text name)
{
    tra_argument found;
    return tra_arguments_find(arguments, name, &found) && found.type == TRA_TYPE_TEXT ? found.text
                                                                                      : TRA_NO_TEXT;
}

bool tra_read_collective(tra_text arguments, tra_buffer *scratch, tra_collective_facts *facts)
{
    *facts = (tra_collective_facts){text_in(arguments, TRA_TEXT(TRA_ARGUMENT_COLLECTIVE))};
    if (!facts->name.size)
        return false;
    tra_argument group;
    if (tra_arguments_find(arguments, TRA_TEXT("Process Group Name"), &group) ||
        tra_arguments_find(arguments, TRA_TEXT("Process Group ID"), &group))
        facts->group = tra_argument_as_text(&group, scratch);
    int64_t size = tra_arguments_find_int(arguments, TRA_TEXT("Group size"), 0);
    facts->group_size = size > 0 ? size : TRA_NULL_INT;
    int64_t elements = tra_max(tra_arguments_find_int(arguments, TRA_TEXT("In msg nelems"), -1),
                               tra_arguments_find_int(arguments, TRA_TEXT("Out msg nelems"), -1));
    int64_t each = element_size(text_in(arguments, TRA_TEXT("dtype")));
    if (elements < 0 || !each || __builtin_mul_overflow(elements, each, &facts->bytes))
        facts->bytes = TRA_NULL_INT;
    return true;
}

bool tra_read_allocator_state(tra_text arguments, tra_allocator_state *state)
{
    int64_t device = tra_arguments_find_int(arguments, TRA_TEXT("Device Id"), -1);
    bool is_host =
        device < 0 || tra_arguments_find_int(arguments, TRA_TEXT("Device Type"), -1) == 0;
    *state = (tra_allocator_state){
        tra_arguments_find_int(arguments, TRA_TEXT("Total Allocated"), TRA_NULL_INT),
        tra_arguments_find_int(arguments, TRA_TEXT("Total Reserved"), TRA_NULL_INT),
        is_host ? TRA_NULL_INT : device};
    return state->allocated != TRA_NULL_INT;
}
