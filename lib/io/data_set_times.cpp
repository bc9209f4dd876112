// When a data set's images were taken. Its files of times lie beside the folder of the images.
#include "cstereo/data_set.h"

#include <ctime>
#include <map>

#include "lib/base/strings.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

constexpr std::int64_t kSecondNs = 1000000000, kUnknown = -1;
constexpr std::int64_t kLatestNs = std::int64_t{1} << 62;  // In 2116. No difference overflows.
constexpr std::size_t kMostBytes = 1 << 28;
constexpr std::size_t kDigitsSince2001 = 19;  // Of nanoseconds since 1970.

std::vector<std::string> lines_of(const std::string& folder, const char* name) {
  const std::string path = support::join(folder, name);
  std::vector<std::string> lines;
  if (!support::has_content(path)) return lines;
  std::istringstream text(support::read_file(path, kMostBytes));
  for (std::string line; std::getline(text, line);)
    lines.push_back(line.substr(0, line.find('\r')));
  return lines;
}

std::int64_t whole_number(const std::string& text) {
  std::istringstream stream(text);
  std::int64_t number = 0;
  return stream >> number && stream.eof() && number >= 0 && number < kLatestNs ? number : kUnknown;
}

// "1.037359e-01".
std::int64_t from_seconds(const std::string& text) {
  double seconds = 0;
  const bool good = text::parse_number(text, seconds) && seconds >= 0 && seconds * 1e9 < kLatestNs;
  return good ? std::llround(seconds * 1e9) : kUnknown;
}

// "2011-09-26 13:02:25.964389445", as if it were UTC.
std::int64_t from_date(const std::string& text) {
  std::tm date = {};
  const char* const seconds = ::strptime(text.c_str(), "%Y-%m-%d %H:%M:", &date);
  if (seconds == nullptr) return kUnknown;
  const std::int64_t minute_s = ::timegm(&date), rest_ns = from_seconds(seconds);
  const bool good = rest_ns != kUnknown && minute_s >= 0 && minute_s < kLatestNs / kSecondNs;
  return good ? minute_s * kSecondNs + rest_ns : kUnknown;
}

// The times of one folder's images, each on the data set's own clock.
class Clock {
 public:
  explicit Clock(const std::string& images) {
    const std::string above = support::folder_of(images);
    for (const std::string& line : lines_of(above, "data.csv")) {
      const std::vector<std::string> fields = text::split(line, ", ");
      if (fields.size() == 2) by_name_[fields[1]] = whole_number(fields[0]);
    }
    for (const std::string& line : lines_of(above, "timestamps.txt")) {
      by_number_.push_back(from_date(line));
    }
    if (!by_number_.empty()) return;
    for (const std::string& line : lines_of(above, "times.txt")) {
      by_number_.push_back(from_seconds(line));
    }
  }

  // KITTI's dates name no time zone, so only EuRoC's times are known to count from 1970.
  PairTime time_of(const std::string& image) const {
    const auto listed = by_name_.find(support::name_of(image));
    const std::string stem = support::stem_of(image);
    const std::int64_t number = whole_number(stem);
    if (listed != by_name_.end()) return {listed->second, listed->second};
    if (stem.size() == kDigitsSince2001 && stem[0] != '0') return {number, number};
    const bool has_line =
        number != kUnknown && number < static_cast<std::int64_t>(by_number_.size());
    return {has_line ? by_number_[number] : kUnknown, 0};
  }

 private:
  std::map<std::string, std::int64_t> by_name_;
  std::vector<std::int64_t> by_number_;
};

}  // namespace

std::vector<PairTime> read_times(const DataSet& set) {
  std::vector<PairTime> times;
  for (auto pair = set.pairs.begin(); pair != set.pairs.end();) {
    const DataSet::Pair& first = *pair;
    const Clock clock(support::folder_of(first.files.left));
    const std::int64_t start_ns = clock.time_of(first.files.left).time_ns;
    for (; pair != set.pairs.end() && pair->sequence == first.sequence; ++pair) {
      const PairTime time = clock.time_of(pair->files.left);
      if (time.time_ns == kUnknown) return {};
      times.push_back({time.time_ns - start_ns, time.capture_time_ns});
    }
  }
  return times;
}

}  // namespace cstereo
