/* A program written against release 1.1, using the whole of its C++ header.
 *
 * NEVER EDIT THIS FILE. If it stops compiling or passing, the library has broken its promise.
 * usage: whole_api_1_1 EMPTY_FOLDER
 */
#include <traceanalysis/traceanalysis.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <type_traits>

namespace ta = traceanalysis;
namespace fs = std::filesystem;

static void expect(bool is_true, int line, const char *what)
{
    if (!is_true) {
        std::fprintf(stderr, "line %d: %s\n", line, what);
        std::exit(1);
    }
}

#define EXPECT(...) expect((__VA_ARGS__), __LINE__, #__VA_ARGS__)

static_assert(!std::is_copy_constructible_v<ta::table> &&
              std::is_nothrow_move_assignable_v<ta::input>);
static_assert(std::is_nothrow_copy_constructible_v<ta::error> &&
              std::is_base_of_v<std::runtime_error, ta::error>);

static const std::string chrome = R"([
{"ph":"X","name":"outer","cat":"app","ts":0,"dur":9,"args":{"n":3,"x":0.5,"s":"a"}},
{"ph":"X","name":"in\u0000ner","ts":1,"dur":2}])";

template <class Call> static ta::error failure_of(Call call)
{
    try {
        call();
    } catch (const ta::error &error) {
        return error;
    }
    std::fputs("nothing was thrown\n", stderr);
    std::exit(1);
}

static bool holds(std::string_view text, std::string_view part)
{
    return text.find(part) != text.npos;
}

static ta::input input_of(const std::string &text)
{
    ta::input input;
    input.add_memory("memory", text.data(), text.size());
    return input;
}

static void use_events()
{
    std::istringstream stream(chrome);
    stream.exceptions(std::ios::failbit | std::ios::eofbit);
    ta::input input;
    input.add_stream(std::string("stream"), stream);
    ta::reader reader = input.read({{"nesting", "true"}});
    std::optional<std::int64_t> outer;
    int count = 0;
    for (ta::event event : reader) {
        EXPECT(event.parent_id() == outer && event.depth() == count && event.file() == "stream");
        if (count++)
            continue;
        outer = event.id();
        EXPECT(event.name() == "outer" && event.category() == "app" && !event.detail().data());
        EXPECT(event.kind() == TRA_KIND_REGION && event.flags() == 0 && std::isnan(event.value()));
        EXPECT(event.start_ns() == 0 && event.end_ns() == 9000 && !event.link());
        EXPECT(!event.rank() && !event.device() && event.host().empty());
        EXPECT(event.track_id() == tra_event_track_id(event.get()) && !event.track().empty());
        EXPECT(event.process().data() == tra_event_process(event.get()));
        EXPECT(event.argument_name(0) == "n" && event.argument_type("n") == TRA_TYPE_INT);
        EXPECT(event.argument_int("n") == 3 && !event.argument_int("none"));
        EXPECT(event.argument_real("x") == 0.5 && event.argument_text("s") == "a");
    }
    EXPECT(count == 2 && reader.list_tracks().row_count() == 1 &&
           reader.list_diagnostics().row_count() == 0);

    reader = input_of(chrome).read();
    EXPECT(std::distance(reader.begin(), reader.end()) == 2);
    reader = input_of(chrome).read();
    EXPECT(reader.next_table().value().row_count() == 2 && !reader.next_table());
}

static void use_tables(const fs::path &folder)
{
    ta::input input = input_of(chrome);
    ta::options options;
    options.set(TRA_OPTION_BY, std::string("name"));
    options.set_int(TRA_OPTION_TOP, 0);
    const ta::table table = input.summarize(options);
    std::int64_t self_ns = 0;
    for (ta::row row : table)
        self_ns += row.integer("self_ns").value();
    EXPECT(self_ns == 9000 && table.integers("total_ns") == std::vector<std::int64_t>{9000, 2000});
    EXPECT(table.reals("count") == std::vector<double>{1, 1} && table[1].real("mean_ns") == 2000);
    std::int32_t name = table.column_index("name"), total = table.column_index("total_ns");
    EXPECT(table.column_name(name) == "name" && table.column_type(name) == TRA_TYPE_TEXT &&
           table.column_count() > total);
    EXPECT(table[1].text(name) == std::string_view("in\0ner", 6) &&
           table[1].text("name").size() == 6);
    EXPECT(table[0].integer(total) == 9000 && table[0].real(total) == 9000);
    auto is_short = [](ta::row row) { return row.integer("total_ns") < 5000; };
    EXPECT((*std::find_if(table.begin(), table.end(), is_short)).index() == 1);
    EXPECT(!input.list_events()[0].integer("parent_id") && input.list_parts().row_count() == 1);
    EXPECT(input.rank_events({{"top", "1"}, {"sort", "duration"}}).row_count() == 1);
    table.save(folder / "table.json");
    EXPECT(fs::file_size(folder / "table.json") == table.render({{"format", "json"}}).size());
    EXPECT(input.summarize({{"name", "none"}}).integers("count").empty());
}

static void use_reports(const fs::path &folder)
{
    ta::trace trace("mine");
    std::int32_t queue = 0, power = 0;
    ta::check(tra_trace_add_track(trace.get(), TRA_TRACK_QUEUE, "q", nullptr, nullptr, 0, &queue));
    ta::check(tra_trace_add_span(trace.get(), queue, TRA_KIND_KERNEL, "gemm", nullptr, nullptr, 0,
                                 40, 0, TRA_NULL_INT));
    ta::check(tra_trace_add_metric(trace.get(), TRA_METRIC_GAUGE, "power", "W", 0, &power));
    ta::check(tra_trace_add_sample(trace.get(), power, 0, 40, 300));
    ta::input input;
    input.add_trace(trace);
    EXPECT(input.load().span_count() == 1 && trace.sample_count() == 1);
    ta::report report = input.analyze_gpu();
    EXPECT(report.table_names().at(0) == "devices" && holds(report.render(), "gemm"));
    report.save(folder / "r.json");
    EXPECT(fs::file_size(folder / "r.json") == report.render({{"format", "json"}}).size());
    ta::table devices = report["devices"];
    tra_report_free(report.release());
    EXPECT(!report.get() && devices[0].integer("busy_ns") == 40);
    EXPECT(input.correlate()["kernels"][0].real("mean") == 300);
    EXPECT(input.compare(input)["changes"][0].integer("delta_ns") == 0);
    EXPECT(input.analyze_mpi()["waits"].row_count() == 0 &&
           input.list_diagnostics().row_count() > 0);

    input.write_timeline(folder / "t.json");
    std::FILE *stream = std::tmpfile();
    input.stream_timeline(stream, {{"timeline", "chrome"}});
    EXPECT(static_cast<std::uintmax_t>(std::ftell(stream)) == fs::file_size(folder / "t.json"));
    std::fclose(stream);
    EXPECT(ta::input(folder / "t.json").summarize()[0].text("name") == "gemm");

    std::ofstream(folder / ".ninja_log") << "# ninja log v5\n0\t6000\t0\ta.o\t1\n";
    ta::input log(folder / ".ninja_log");
    EXPECT(holds(log.analyze_build().render(), "a.o"));
    log.write_compile_timeline(folder / "log.html");
    EXPECT(fs::file_size(folder / "log.html") > 0);
}

static void use_errors(const fs::path &folder)
{
    ta::error missing = failure_of([] { ta::input("/no/such/trace").summarize(); });
    EXPECT(missing.code() == TRA_ERROR_NOT_FOUND && missing.system_errno() == ENOENT);
    EXPECT(missing.path() == "/no/such/trace" && holds(missing.what(), "trace") &&
           !missing.offset() && !missing.line());
    EXPECT(failure_of([] { ta::options({{"tpo", "1"}}); }).code() == TRA_ERROR_ARGUMENT);
    EXPECT(failure_of([] { input_of(chrome).summarize().column_index("cuont"); }).code() ==
           TRA_ERROR_ARGUMENT);
    EXPECT(failure_of([] { input_of(chrome).summarize()[2].text(0); }).code() ==
           TRA_ERROR_ARGUMENT);
    std::string cut = chrome.substr(0, chrome.size() - 9);
    EXPECT(failure_of([&] {
               for (ta::event event : input_of(cut).read({{"strict", "1"}}))
                   EXPECT(event.name() == "outer");
           }).code() == TRA_ERROR_DAMAGED);

    struct broken : std::streambuf {
        int_type underflow() override { throw 1; }
    } buffer;
    std::istream throwing(&buffer);
    std::ifstream unopened(folder / "none");
    for (std::istream *stream : {&throwing, static_cast<std::istream *>(&unopened)}) {
        ta::input input;
        input.add_stream("stream", *stream);
        EXPECT(failure_of([&] { input.summarize(); }).code() == TRA_ERROR_IO);
    }
}

int main(int count, char **words)
try {
    EXPECT(count == 2);
    use_events();
    use_tables(words[1]);
    use_reports(words[1]);
    use_errors(words[1]);
} catch (const std::exception &error) {
    expect(false, __LINE__, error.what());
}
