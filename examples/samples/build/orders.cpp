#include "everything.h"
#include "shop.h"

int count_orders()
{
    return count_distinct<std::string>({"tea", "rice", "tea"});
}
