#include <traceanalysis/api.h>

#include <stdlib.h>

#define SPELL(number) #number
#define VERSION(major, minor, patch) SPELL(major) "." SPELL(minor) "." SPELL(patch)

const char *tra_version_string(void)
{
    return VERSION(TRA_VERSION_MAJOR, TRA_VERSION_MINOR, TRA_VERSION_PATCH);
}

void tra_text_free(char *text)
{
    free(text);
}
