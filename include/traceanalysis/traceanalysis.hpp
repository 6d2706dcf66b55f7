/* libtraceanalysis for C++17: handles that own, errors that are thrown, and range-for over events
 * and rows. Since 1.1.
 *
 * Everything here is inline over the C API, whose headers say what each call does and how long its
 * results live. Handles can be moved but not copied. For the rest of the C API, get() lends a
 * handle's pointer, its constructor adopts one, and check() throws what a call returned.
 *
 * An absent integer is std::nullopt, an absent real NaN, and absent text a view whose data() is
 * null.
 */
#ifndef TRACEANALYSIS_TRACEANALYSIS_HPP
#define TRACEANALYSIS_TRACEANALYSIS_HPP

#include <traceanalysis/traceanalysis.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <istream>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace traceanalysis
{

/* Not part of the interface. */
namespace detail
{

inline std::string_view view_of(const char *text) noexcept
{
    return text ? std::string_view(text) : std::string_view();
}

inline std::optional<std::int64_t> optional_of(std::int64_t value) noexcept
{
    return value == TRA_NULL_INT ? std::nullopt : std::optional<std::int64_t>(value);
}

/* A parameter that takes a C string, a std::string or a std::filesystem::path. */
class c_string
{
public:
    c_string(const char *text) noexcept : text_(text) {}
    template <class Text, class = decltype(std::declval<const Text &>().c_str())>
    c_string(const Text &text) noexcept : text_(text.c_str())
    {
    }
    operator const char *() const noexcept { return text_; }

private:
    const char *text_;
};

template <class Raw, void (*Free)(Raw *)> class handle
{
public:
    explicit handle(Raw *adopted) noexcept : raw_(adopted) {}
    Raw *get() const noexcept { return raw_.get(); }
    /** Gives the pointer up, for the caller to free. */
    [[nodiscard]] Raw *release() noexcept { return raw_.release(); }

private:
    struct deleter {
        void operator()(Raw *raw) const noexcept { Free(raw); }
    };
    std::unique_ptr<Raw, deleter> raw_;
};

} // namespace detail

/** A failed call, also one that ran out of memory. what() is tra_error_message(). */
class error : public std::runtime_error
{
public:
    explicit error(std::shared_ptr<const tra_error> raw)
        : std::runtime_error(tra_error_message(raw.get())), raw_(std::move(raw))
    {
    }
    /** A tra_error_code. */
    std::int32_t code() const noexcept { return tra_error_code(raw_.get()); }
    std::string_view path() const noexcept { return detail::view_of(tra_error_path(raw_.get())); }
    std::optional<std::int64_t> offset() const noexcept
    {
        return detail::optional_of(tra_error_offset(raw_.get()));
    }
    std::optional<std::int64_t> line() const noexcept
    {
        return detail::optional_of(tra_error_line(raw_.get()));
    }
    std::int32_t system_errno() const noexcept { return tra_error_errno(raw_.get()); }

private:
    std::shared_ptr<const tra_error> raw_;
};

/** Takes what a C call returned, and throws it unless it is null. */
inline void check(tra_error *result)
{
    if (result)
        throw error(std::shared_ptr<tra_error>(result, tra_error_free));
}

namespace detail
{

/* Calls a function whose last parameter is its output. */
template <class Output, class Function, class... Inputs>
Output output_of(Function function, Inputs... inputs)
{
    Output output{};
    check(function(inputs..., &output));
    return output;
}

inline std::string take_text(char *text)
{
    return handle<char, tra_text_free>(text).get();
}

} // namespace detail

/** options{{"by", "name"}, {"top", "10"}}. Default-constructed, it holds the defaults. */
class options : public detail::handle<tra_options, tra_options_free>
{
public:
    options() : handle(detail::output_of<tra_options *>(tra_options_new)) {}
    explicit options(tra_options *adopted) noexcept : handle(adopted) {}
    options(std::initializer_list<std::pair<detail::c_string, detail::c_string>> settings)
        : options()
    {
        for (const auto &[name, value] : settings)
            set(name, value);
    }
    void set(detail::c_string name, detail::c_string value)
    {
        check(tra_options_set(get(), name, value));
    }
    void set_int(detail::c_string name, std::int64_t value)
    {
        check(tra_options_set_int(get(), name, value));
    }
};

/** A row of a table, which must outlive it and its text. A column is a name or an index. */
class row
{
public:
    row(const tra_table *table, std::int64_t index) noexcept : table_(table), index_(index) {}
    std::int64_t index() const noexcept { return index_; }

    std::optional<std::int64_t> integer(detail::c_string column) const
    {
        return detail::optional_of(
            detail::output_of<std::int64_t>(tra_table_get_int, table_, index_, column));
    }
    std::optional<std::int64_t> integer(std::int32_t column) const
    {
        return detail::optional_of(
            detail::output_of<std::int64_t>(tra_table_read_ints, table_, column, index_, 1));
    }
    double real(detail::c_string column) const
    {
        return detail::output_of<double>(tra_table_get_real, table_, index_, column);
    }
    double real(std::int32_t column) const
    {
        return detail::output_of<double>(tra_table_read_reals, table_, column, index_, 1);
    }
    std::string_view text(detail::c_string column) const
    {
        const char *data = nullptr;
        std::size_t size = 0;
        check(tra_table_get_text(table_, index_, column, &data, &size));
        return {data, size};
    }
    std::string_view text(std::int32_t column) const
    {
        const char *data = nullptr;
        std::size_t size = 0;
        check(tra_table_read_texts(table_, column, index_, 1, &data, &size));
        return {data, size};
    }

private:
    const tra_table *table_;
    std::int64_t index_;
};

/** A range of rows. */
class table : public detail::handle<tra_table, tra_table_free>
{
public:
    class iterator
    {
    public:
        using iterator_category = std::input_iterator_tag;
        using value_type = row;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = row;

        iterator() = default;
        iterator(const tra_table *rows, std::int64_t index) noexcept : rows_(rows), index_(index) {}
        row operator*() const noexcept { return {rows_, index_}; }
        iterator &operator++() noexcept
        {
            ++index_;
            return *this;
        }
        iterator operator++(int) noexcept { return {rows_, index_++}; }
        bool operator==(const iterator &other) const noexcept { return index_ == other.index_; }
        bool operator!=(const iterator &other) const noexcept { return index_ != other.index_; }

    private:
        const tra_table *rows_ = nullptr;
        std::int64_t index_ = 0;
    };

    using handle::handle;
    iterator begin() const noexcept { return {get(), 0}; }
    iterator end() const noexcept { return {get(), row_count()}; }
    row operator[](std::int64_t index) const noexcept { return {get(), index}; }
    std::int64_t row_count() const noexcept { return tra_table_row_count(get()); }
    std::int32_t column_count() const noexcept { return tra_table_column_count(get()); }
    std::string_view column_name(std::int32_t column) const noexcept
    {
        return detail::view_of(tra_table_column_name(get(), column));
    }
    /** A tra_type. */
    std::int32_t column_type(std::int32_t column) const noexcept
    {
        return tra_table_column_type(get(), column);
    }
    /** Throws if there is no such column. */
    std::int32_t column_index(detail::c_string name) const
    {
        std::int32_t index = tra_table_column_index(get(), name);
        if (index < 0) // for the library's error, which names the nearest column
            detail::output_of<double>(tra_table_get_real, get(), 0, name);
        return index;
    }
    /** A whole column, in which a null is TRA_NULL_INT. */
    std::vector<std::int64_t> integers(detail::c_string column) const
    {
        std::vector<std::int64_t> values(static_cast<std::size_t>(row_count()));
        check(tra_table_read_ints(get(), column_index(column), 0, row_count(), values.data()));
        return values;
    }
    std::vector<double> reals(detail::c_string column) const
    {
        std::vector<double> values(static_cast<std::size_t>(row_count()));
        check(tra_table_read_reals(get(), column_index(column), 0, row_count(), values.data()));
        return values;
    }
    std::string render(const options &how = {}) const
    {
        return detail::take_text(detail::output_of<char *>(tra_table_render, get(), how.get()));
    }
    void save(detail::c_string path, const options &how = {}) const
    {
        check(tra_table_save(get(), how.get(), path));
    }
};

class report : public detail::handle<tra_report, tra_report_free>
{
public:
    using handle::handle;
    std::vector<std::string> table_names() const
    {
        std::vector<std::string> names;
        while (const char *name =
                   tra_report_table_name(get(), static_cast<std::int32_t>(names.size())))
            names.emplace_back(name);
        return names;
    }
    /** The table may outlive the report. */
    table operator[](detail::c_string name) const
    {
        return table(detail::output_of<tra_table *>(tra_report_get_table, get(), name));
    }
    std::string render(const options &how = {}) const
    {
        return detail::take_text(detail::output_of<char *>(tra_report_render, get(), how.get()));
    }
    void save(detail::c_string path, const options &how = {}) const
    {
        check(tra_report_save(get(), how.get(), path));
    }
};

/** A span or a sample. It and its text live until its reader moves on. */
class event
{
public:
    explicit event(const tra_event *raw) noexcept : raw_(raw) {}
    const tra_event *get() const noexcept { return raw_; }
    std::int32_t kind() const noexcept { return tra_event_kind(raw_); }
    std::int32_t flags() const noexcept { return tra_event_flags(raw_); }
    std::string_view name() const noexcept { return detail::view_of(tra_event_name(raw_)); }
    std::string_view category() const noexcept { return detail::view_of(tra_event_category(raw_)); }
    std::string_view detail() const noexcept { return detail::view_of(tra_event_detail(raw_)); }
    std::int64_t start_ns() const noexcept { return tra_event_start_ns(raw_); }
    std::int64_t end_ns() const noexcept { return tra_event_end_ns(raw_); }
    double value() const noexcept { return tra_event_value(raw_); }
    std::optional<std::int64_t> id() const noexcept
    {
        return detail::optional_of(tra_event_id(raw_));
    }
    std::optional<std::int64_t> parent_id() const noexcept
    {
        return detail::optional_of(tra_event_parent_id(raw_));
    }
    std::optional<std::int64_t> depth() const noexcept
    {
        return detail::optional_of(tra_event_depth(raw_));
    }
    std::optional<std::int64_t> link() const noexcept
    {
        return detail::optional_of(tra_event_link(raw_));
    }
    std::int64_t track_id() const noexcept { return tra_event_track_id(raw_); }
    std::string_view track() const noexcept { return detail::view_of(tra_event_track(raw_)); }
    std::string_view process() const noexcept { return detail::view_of(tra_event_process(raw_)); }
    std::string_view host() const noexcept { return detail::view_of(tra_event_host(raw_)); }
    std::optional<std::int64_t> rank() const noexcept
    {
        return detail::optional_of(tra_event_rank(raw_));
    }
    std::optional<std::int64_t> device() const noexcept
    {
        return detail::optional_of(tra_event_device(raw_));
    }
    std::string_view file() const noexcept { return detail::view_of(tra_event_file(raw_)); }
    std::string_view argument_name(std::int32_t index) const noexcept
    {
        return detail::view_of(tra_event_argument_name(raw_, index));
    }
    std::int32_t argument_type(detail::c_string key) const noexcept
    {
        return tra_event_argument_type(raw_, key);
    }
    std::optional<std::int64_t> argument_int(detail::c_string key) const noexcept
    {
        return detail::optional_of(tra_event_argument_int(raw_, key));
    }
    double argument_real(detail::c_string key) const noexcept
    {
        return tra_event_argument_real(raw_, key);
    }
    std::string_view argument_text(detail::c_string key) const noexcept
    {
        return detail::view_of(tra_event_argument_text(raw_, key));
    }

private:
    const tra_event *raw_;
};

/** A range of events, which can be gone through once. */
class reader : public detail::handle<tra_reader, tra_reader_free>
{
public:
    class iterator
    {
    public:
        using iterator_category = std::input_iterator_tag;
        using value_type = event;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = event;

        iterator() = default;
        explicit iterator(tra_reader *source) : source_(source) { ++*this; }
        event operator*() const noexcept { return event(event_); }
        iterator &operator++()
        {
            check(tra_reader_next_event(source_, &event_));
            return *this;
        }
        /* The earlier event is gone, so there is nothing to give. */
        void operator++(int) { ++*this; }
        bool operator==(const iterator &other) const noexcept { return event_ == other.event_; }
        bool operator!=(const iterator &other) const noexcept { return event_ != other.event_; }

    private:
        tra_reader *source_ = nullptr;
        const tra_event *event_ = nullptr;
    };

    using handle::handle;
    /** Reads the next event. */
    iterator begin() { return iterator(get()); }
    iterator end() noexcept { return {}; }
    std::optional<table> next_table()
    {
        table batch(detail::output_of<tra_table *>(tra_reader_next_table, get()));
        return batch.get() ? std::optional<table>(std::move(batch)) : std::nullopt;
    }
    table list_tracks() const
    {
        return table(detail::output_of<tra_table *>(tra_reader_list_tracks, get()));
    }
    table list_diagnostics() const
    {
        return table(detail::output_of<tra_table *>(tra_reader_list_diagnostics, get()));
    }
};

/** Loaded by input::load(), or built through get() with the calls of trace.h. */
class trace : public detail::handle<tra_trace, tra_trace_free>
{
public:
    using handle::handle;
    explicit trace(detail::c_string name)
        : handle(detail::output_of<tra_trace *>(tra_trace_new, name))
    {
    }
    std::int64_t span_count() const noexcept { return tra_trace_span_count(get()); }
    std::int64_t sample_count() const noexcept { return tra_trace_sample_count(get()); }
};

/** Memory, streams and traces are not copied: they must outlive the input and its readers. */
class input : public detail::handle<tra_input, tra_input_free>
{
public:
    using handle::handle;
    input() : handle(detail::output_of<tra_input *>(tra_input_new)) {}
    explicit input(detail::c_string path) : input() { add_path(path); }

    void add_path(detail::c_string path) { check(tra_input_add_path(get(), path)); }
    void add_memory(detail::c_string name, const void *data, std::size_t size)
    {
        check(tra_input_add_memory(get(), name, data, size));
    }
    /** It is read once. If it has failed, fails or throws, the call that reads it throws
     * TRA_ERROR_IO. */
    void add_stream(detail::c_string name, std::istream &stream)
    {
        check(tra_input_add_callback(get(), name, read_stream, &stream));
    }
    void add_trace(const trace &spans) { check(tra_input_add_trace(get(), spans.get())); }
    void add_trace(const trace &&) = delete;

    reader read(const options &how = {})
    {
        return reader(detail::output_of<tra_reader *>(tra_reader_open, get(), how.get()));
    }
    trace load(const options &how = {})
    {
        return trace(detail::output_of<tra_trace *>(tra_input_load, get(), how.get()));
    }
    table list_parts(const options &how = {})
    {
        return table(detail::output_of<tra_table *>(tra_input_list_parts, get(), how.get()));
    }
    table list_events(const options &how = {})
    {
        return table(detail::output_of<tra_table *>(tra_input_list_events, get(), how.get()));
    }
    table rank_events(const options &how = {})
    {
        return table(detail::output_of<tra_table *>(tra_input_rank_events, get(), how.get()));
    }
    table summarize(const options &how = {})
    {
        return table(detail::output_of<tra_table *>(tra_input_summarize, get(), how.get()));
    }
    report analyze_build(const options &how = {})
    {
        return report(detail::output_of<tra_report *>(tra_input_analyze_build, get(), how.get()));
    }
    report analyze_gpu(const options &how = {})
    {
        return report(detail::output_of<tra_report *>(tra_input_analyze_gpu, get(), how.get()));
    }
    report analyze_mpi(const options &how = {})
    {
        return report(detail::output_of<tra_report *>(tra_input_analyze_mpi, get(), how.get()));
    }
    report correlate(const options &how = {})
    {
        return report(detail::output_of<tra_report *>(tra_input_correlate, get(), how.get()));
    }
    report compare(input &after, const options &how = {})
    {
        return report(
            detail::output_of<tra_report *>(tra_input_compare, get(), after.get(), how.get()));
    }
    void write_timeline(detail::c_string path, const options &how = {})
    {
        check(tra_input_write_timeline(get(), how.get(), path));
    }
    void stream_timeline(std::FILE *stream, const options &how)
    {
        check(tra_input_stream_timeline(get(), how.get(), stream));
    }
    void write_compile_timeline(detail::c_string path, const options &how = {})
    {
        check(tra_input_write_compile_timeline(get(), how.get(), path));
    }
    /** The warnings of the latest call, which are never thrown or printed. */
    table list_diagnostics() const
    {
        return table(detail::output_of<tra_table *>(tra_input_list_diagnostics, get()));
    }

private:
    /* Through the buffer, since the stream itself may be set to throw at its end. */
    static std::int32_t read_stream(void *context, void *buffer, std::size_t capacity,
                                    std::size_t *size) noexcept
    {
        auto &stream = *static_cast<std::istream *>(context);
        if (stream.fail())
            return EIO;
        try {
            *size = static_cast<std::size_t>(stream.rdbuf()->sgetn(
                static_cast<char *>(buffer), static_cast<std::streamsize>(capacity)));
            return 0;
        } catch (...) {
            return EIO;
        }
    }
};

} // namespace traceanalysis

#endif
