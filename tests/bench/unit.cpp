// Compiled with -DPART=0 to 3 to get real Clang traces. Each unit of the workload then gets its own
// number in place of the zeros, so that its instantiations are its own, as in a real project.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>
#if PART == 0
#include <regex>
#elif PART == 1
#include <future>
#elif PART == 2
#include <random>
#endif

namespace unit000000
{
struct Record {
    std::string key;
    std::vector<double> values;
};

using Field = std::variant<int, std::string, std::shared_ptr<Record>>;

std::string describe(std::vector<Record> records, const std::map<std::string, Field> &fields)
{
    std::stable_sort(records.begin(), records.end(),
                     [](const Record &a, const Record &b) { return a.key < b.key; });
    std::unordered_map<std::string, std::function<double(const Record &)>> measures;
    measures["size"] = [](const Record &record) { return double(record.values.size()); };
    std::ostringstream out;
    for (const auto &[name, field] : fields)
        std::visit([&out](const auto &value) { out << value; }, field);
#if PART == 0
    out << std::regex_replace(out.str(), std::regex("[a-z]+"), "_");
#elif PART == 1
    out << std::async([&records] { return records.front(); }).get().key;
#elif PART == 2
    std::mt19937 generator;
    std::shuffle(records.begin(), records.end(), generator);
#endif
    return out.str() + std::to_string(measures["size"](records.back()));
}
} // namespace unit000000
