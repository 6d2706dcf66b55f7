#include "everything.h"
#include "shop.h"

int count_stock()
{
    return count_distinct<std::string>({"tea", "rice", "salt"});
}
