// The heavy header: its users need only <map> and <string>.
#pragma once

#include <future>
#include <iostream>
#include <map>
#include <random>
#include <regex>
#include <string>

template <typename Key> int count_distinct(std::initializer_list<Key> keys)
{
    std::map<Key, int> counts;
    for (const Key &key : keys)
        counts[key]++;
    return static_cast<int>(counts.size());
}
