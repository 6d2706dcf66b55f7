/* The processor has a vector scanner, which agrees with the portable one. CI also builds this for
 * ARM, and runs it under qemu. */
#include "objects.h"

static verdict judge(tra_text object)
{
    return compare_variants(object, NULL);
}

int main(void)
{
    return tra_scanner_count() > 1 && judge_objects(judge) ? 0 : 1;
}
