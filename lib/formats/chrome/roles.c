/* The names and categories by which producers say what an event is. */
#include "formats/chrome/chrome.h"
#include "formats/chrome/interpreter.h"

const char *const tra_clang_template_events[] = {"InstantiateClass", "InstantiateFunction",
                                                 "InstantiateVariable", "ParseTemplate", NULL};

#define ROLE(text, role)                                                                           \
    {                                                                                              \
        text, sizeof(text) - 1, role                                                               \
    }

static const struct {
    const char *text;
    size_t size;
    tra_chrome_role role;
} roles[] = {
    ROLE("ExecuteCompiler", TRA_ROLE_COMPILE),
    ROLE("ExecuteLinker", TRA_ROLE_COMPILE),
    ROLE("InstantiateClass", TRA_ROLE_CLANG),
    ROLE("InstantiateFunction", TRA_ROLE_CLANG),
    ROLE("OptFunction", TRA_ROLE_CLANG),
    ROLE("ParseClass", TRA_ROLE_CLANG),
    ROLE("Source", TRA_ROLE_CLANG_SOURCE),
    /* PyTorch, then its older spellings. */
    ROLE("cpu_op", TRA_ROLE_OPERATOR),
    ROLE("cuda_runtime", TRA_ROLE_HOST),
    ROLE("cuda_driver", TRA_ROLE_HOST),
    ROLE("python_function", TRA_ROLE_HOST),
    ROLE("mtia_runtime", TRA_ROLE_HOST),
    ROLE("mtia_ccp_events", TRA_ROLE_MTIA),
    ROLE("kernel", TRA_ROLE_KERNEL),
    ROLE("gpu_memcpy", TRA_ROLE_COPY),
    ROLE("gpu_memset", TRA_ROLE_COPY),
    ROLE("user_annotation", TRA_ROLE_MARKER),
    ROLE("gpu_user_annotation", TRA_ROLE_GPU_MARKER),
    ROLE("cuda_sync", TRA_ROLE_GPU_WAIT),
    ROLE("Trace", TRA_ROLE_SUMMARY),
    ROLE("Operator", TRA_ROLE_OPERATOR),
    ROLE("Runtime", TRA_ROLE_HOST),
    ROLE("Kernel", TRA_ROLE_KERNEL),
    ROLE("Memcpy", TRA_ROLE_COPY),
    ROLE("Memset", TRA_ROLE_COPY),
    /* Bazel. */
    ROLE("critical path component", TRA_ROLE_SUMMARY),
};

tra_chrome_role tra_chrome_role_named(tra_text text)
{
    for (size_t i = 0; i < TRA_COUNT(roles); i++)
        if (tra_text_equals(text, (tra_text){roles[i].text, roles[i].size}))
            return roles[i].role;
    return TRA_ROLE_NONE;
}

tra_chrome_role tra_chrome_learn_role(tra_chrome_interpreter *self, uint32_t name)
{
    tra_chrome_role role = tra_chrome_role_named(tra_trace_name(self->trace, name));
    /* Without memory for the answer, it is merely worked out again. */
    if (TRA_EXTEND(&self->roles, (size_t)name + 1))
        self->roles.items[name] = (uint8_t)(role + 1);
    return role;
}
