#include "shop.h"

#include <cstdio>

int main()
{
    std::printf("%d orders, %d goods, %u cents\n", count_orders(), count_stock(), price_in_cents());
}
