// Sums the durations of complete events by name, with simdjson's on-demand parser.
// usage: simdjson-sum FILE [warm]
// It prints a line of seconds, then each name's count. With "warm" the seconds are those of a
// second pass, in which the file is in memory already and the parser's buffers are faulted in.
#include <simdjson.h>

#include <chrono>
#include <iostream>
#include <string>
#include <unordered_map>

struct Sum {
    long count = 0;
    double duration = 0;
};

using Sums = std::unordered_map<std::string_view, Sum>;

static Sums sum_by_name(simdjson::ondemand::parser &parser, const simdjson::padded_string &text)
{
    Sums sums;
    simdjson::ondemand::document trace = parser.iterate(text);
    for (simdjson::ondemand::object event : trace["traceEvents"]) {
        if (std::string_view(event["ph"]) != "X")
            continue;
        Sum &sum = sums[std::string_view(event["name"])];
        sum.count++;
        sum.duration += double(event["dur"]);
    }
    return sums;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    auto started = std::chrono::steady_clock::now();
    simdjson::padded_string text = simdjson::padded_string::load(argv[1]);
    simdjson::ondemand::parser parser;
    if (argc > 2) {
        sum_by_name(parser, text);
        started = std::chrono::steady_clock::now();
    }
    Sums sums = sum_by_name(parser, text);
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count()
              << '\n';
    for (const auto &[name, sum] : sums)
        std::cout << sum.count << '\t' << name << '\n';
}
