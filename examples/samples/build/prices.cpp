#include "shop.h"

// The recursive template: each level instantiates two more.
template <unsigned Level, unsigned Branch> struct Discount {
    using Left = Discount<Level - 1, 2 * Branch>;
    using Right = Discount<Level - 1, 2 * Branch + 1>;
    enum : unsigned {
        cents = 0U + Left::cents + Right::cents
    };
};

template <unsigned Branch> struct Discount<0, Branch> {
    enum : unsigned {
        cents = Branch % 3
    };
};

unsigned price_in_cents()
{
    return Discount<12, 0>::cents;
}
