/* Short names and classes, and the keys that give them. */
#include "analyze/group/names.h"
#include "base/demangle.h"
#include "support/support.h"

static const char *const short_names[][2] = {
    {"void at::native::k<4, at::F<float>, A<char*, 2ul> >(int, at::F<float>)",
     "at::native::k<4, at::F<float>, A<char*, 2ul> >"},
    {"void (anonymous namespace)::k<int>(void (*)(int))", "(anonymous namespace)::k<int>"},
    {"std::enable_if<(((8)>(0)))&&c<H>::exists, void>::type vllm::norm<H, 8>(H*)",
     "vllm::norm<H, 8>"},
    {"void k<f(B&)::{lambda()#1}::operator()() const::{lambda(float)#2}>(int)",
     "k<f(B&)::{lambda()#1}::operator()() const::{lambda(float)#2}>"},
    {"int main(int, char**)", "main"},
    {"S::size() const", "S::size"},
    {"a::S::operator new(unsigned long)", "a::S::operator new"},
    {"S::operator()", "S::operator()"},
    {"void cut<short", "cut<short"},
    {"ProfilerStep#107", "ProfilerStep"},
    {"Optimizer.step#SGD.step", "Optimizer.step#SGD.step"},
    {"triton_poi_fused_add_mul_37", "triton_poi_fused_add_mul"},
    {"layer_37", "layer_37"},
    {"<built-in method mm of type object at 0x7f3a9c0012a0>",
     "<built-in method mm of type object at 0x>"},
    {"Cijk_MT160x128064_MI16", "Cijk_MT160x128064_MI16"},
    {"Memcpy HtoD (Pageable -> Device)", "Memcpy HtoD (Pageable -> Device)"},
    {"model.py(12): forward", "model.py(12): forward"},
    {"layer(3)", "layer(3)"},
    {"read file(x)", "read file"},
    {"#7", "#7"},
    {")", ")"},
    {"", ""},
};

static const char *short_name(const char *name)
{
    tra_buffer out = {0};
    tra_short_name(&out, tra_text_of(name));
    const char *copy = printed("%s", tra_buffer_string(&out));
    tra_buffer_free(&out);
    return copy;
}

START_TEST(short_names_keep_what_tells_kernels_apart)
{
    ck_assert_str_eq(short_name(short_names[_i][0]), short_names[_i][1]);
}
END_TEST

START_TEST(symbols_are_demangled)
{
    if (!tra_can_demangle())
        return;
    ck_assert_str_eq(short_name("_ZN4vllm4normIfEEvPT_"), "vllm::norm<float>");
    const char *name = short_name("_Z4attnIDF16_Li8EEvPKT_");
    ck_assert_msg(!strcmp(name, "attn<half, 8>") || !strcmp(name, "attn<_Float16, 8>"), "%s", name);
    name = short_name("_Z4normIDF16bDF16bLi8EEvPT0_PT_S1_");
    ck_assert_msg(!strcmp(name, "norm<bfloat16, bfloat16, 8>") ||
                      !strcmp(name, "norm<std::bfloat16_t, std::bfloat16_t, 8>"),
                  "%s", name);
}
END_TEST

static const char *const classes[][2] = {
    {"Cijk_Ailk_Bljk_SB_MT64x64x16", "gemm"},
    {"volta_sgemm_128x64_nn", "gemm"},
    {"void cutlass::Kernel2<cutlass_80_simt_sgemm_64x64>(Params)", "gemm"},
    {"void splitKreduce_kernel<32, 16>(int)", "gemm"},
    {"attn_fwd", "attention"},
    {"paged_attention_reduce_kernel", "attention"},
    {"void ck_tile::kentry<256, ck_tile::FmhaFwdKernel<A> >(B)", "attention"},
    {"sm80_xmma_fprop_implicit_gemm_f16", "convolution"},
    {"void cudnn::bn_fw_tr_1C11_kernel<float>(int)", "normalization"},
    {"void vllm::fused_add_rms_norm_kernel<H>(H*)", "normalization"},
    {"void at::native::reduce_kernel<512, 1>(R)", "reduction"},
    {"small_reduce_kernel", "reduction"},
    {"void at::native::vectorized_elementwise_kernel<4, GemmEpilogue>(int)", "elementwise"},
    {"triton_poi_fused_all_reduce_convolution_3", "elementwise"},
    {"ncclDevKernel_Generic(Args)", "communication"},
    {"void aiter::cross_device_reduce_2stage<half, 8>(int)", "communication"},
    {"void (anonymous namespace)::two_shot_all_reduce_kernel<B>(int)", "communication"},
    {"oneShotAllReduceKernel", "communication"},
    {"void deep_ep::internode_ll::combine<7168>(int)", "communication"},
    {"__amd_rocclr_fillBufferAligned", "copy"},
    {"__amd_rocclr_copyBuffer", "copy"},
    {"void at::native::vectorized_gather_kernel<16, long>(char*)", "other"},
    {"void pack(ncclDataType_t)", "other"},
    {"convert_kernel", "other"},
    {"funccluster", "other"},
};

START_TEST(kernels_have_a_class)
{
    tra_buffer scratch = {0};
    tra_work_class class = tra_class_of(NULL, tra_text_of(classes[_i][0]), false, &scratch);
    ck_assert_msg(strcmp(class.name.data, classes[_i][1]) == 0, "%s is %s", classes[_i][0],
                  class.name.data);
    tra_buffer_free(&scratch);
}
END_TEST

START_TEST(only_a_built_in_class_changes_what_work_counts_as)
{
    tra_buffer scratch = {0};
    const tra_options *options = OPTIONS("class=mine=nccl*", "class=communication=swap");
    tra_work_class class = tra_class_of(options, TRA_TEXT("ncclKernel"), false, &scratch);
    ck_assert_str_eq(class.name.data, "mine");
    ck_assert_int_eq(class.use, TRA_USE_COMMUNICATION);
    ck_assert_int_eq(tra_class_of(options, TRA_TEXT("void swap(int)"), false, &scratch).use,
                     TRA_USE_COMMUNICATION);
    tra_buffer_free(&scratch);
}
END_TEST

static tra_input *run(int step, int kernel)
{
    return input_of_text(printed("[{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":"
                                 "\"ProfilerStep#%d\",\"pid\":9,\"tid\":9,\"ts\":1,\"dur\":9},"
                                 "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"gemm\",\"pid\":9,"
                                 "\"tid\":9,\"ts\":2,\"dur\":1},"
                                 "{\"ph\":\"X\",\"cat\":\"gpu_memcpy\",\"name\":\"gemm\",\"pid\":0,"
                                 "\"tid\":7,\"ts\":1,\"dur\":2},"
                                 "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"gemm\",\"pid\":0,"
                                 "\"tid\":7,\"ts\":3,\"dur\":3},"
                                 "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"triton_poi_%d\","
                                 "\"pid\":0,\"tid\":7,\"ts\":9,\"dur\":4}]",
                                 step, kernel));
}

START_TEST(they_are_keys)
{
    tra_options *options = OPTIONS("by=class,short_name", "class=fused=triton*");
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, run(1, 1), options), "class,short_name,total_ns"),
        "-,ProfilerStep,9000 fused,triton_poi,4000 gemm,gemm,3000 copy,gemm,2000 -,gemm,1000");
    fail_each_allocation_of_table(tra_input_summarize, run(1, 1), options);
}
END_TEST

static const char *gate(const char *by)
{
    tra_report *report;
    char *text;
    ASSERT_OK(tra_input_compare(run(6, 28), run(7, 37), OPTIONS(by, "fail-above=5%"), &report));
    ASSERT_OK(tra_report_render(keep_report(report), OPTIONS("width=0"), &text));
    const char *copy = printed("%s", text);
    tra_text_free(text);
    return copy;
}

START_TEST(a_gate_that_fails_on_a_number_says_so)
{
    ASSERT_CONTAINS(gate("by=name"), "ProfilerStep#6 renamed; compare by short_name");
    ASSERT_CONTAINS(gate("by=short_name"), "within the limit");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, short_names_keep_what_tells_kernels_apart, 0, COUNT_OF(short_names));
    tcase_add_test(tests, symbols_are_demangled);
    tcase_add_loop_test(tests, kernels_have_a_class, 0, COUNT_OF(classes));
    tcase_add_test(tests, only_a_built_in_class_changes_what_work_counts_as);
    tcase_add_test(tests, they_are_keys);
    tcase_add_test(tests, a_gate_that_fails_on_a_number_says_so);
}
