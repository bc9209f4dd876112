#include "cstereo/option_table.h"

#include <algorithm>
#include <map>
#include <regex>

#include "cstereo/error.h"
#include "lib/base/strings.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

using Type = OptionRow::Type;

// A value that is possible, and is not the default.
std::string other_value(const OptionRow& row) {
  if (row.type == Type::Toggle) return row.get(Options()) == "true" ? "false" : "true";
  if (row.type == Type::Choice) return row.choices.back();
  if (row.type == Type::Rectangle) return "[1, 2, 3, 4]";
  return row.type == Type::Real ? "0.125" : "8";
}

TEST(OptionTable, EachRowSetsAFieldOfItsOwn) {
  for (const OptionRow& changed : option_table()) {
    Options options;
    changed.set(options, other_value(changed));
    EXPECT_NO_THROW(validate(options)) << changed.name;
    for (const OptionRow& row : option_table()) {
      EXPECT_EQ(row.get(options), &row == &changed ? other_value(row) : row.get(Options()));
    }
    changed.set(options, changed.get(Options()));
    EXPECT_EQ(changed.get(options), changed.get(Options()));
  }
}

TEST(OptionTable, EachRowNamesItselfAsItRefusesATextOrAValue) {
  for (const OptionRow& row : option_table()) {
    Options options;
    const auto set_nonsense = [&] {
      row.set(options, row.type == Type::File ? "two\nlines" : "nonsense");
      if (row.type == Type::File) validate(options);
    };
    EXPECT_EQ(error_of(set_nonsense).find(row.name + " "), 0U) << row.name;
    if (row.type != Type::Integer && row.type != Type::Real) continue;
    row.set(options, "-5000");
    EXPECT_EQ(error_of([&] { validate(options); }).find(row.name + " is -5000, but must be "), 0U);
  }
  Options options;
  options.opacity = std::nan("");
  EXPECT_THROW(validate(options), OptionError);
}

TEST(OptionTable, HasARowForEachFieldOfOptions) {
  const std::string header = contents_of(source_path("lib/include/cstereo/options.h"));
  const std::size_t start = header.find("struct Options {");
  const std::regex field(R"(  [\w:<> ]+ (\w+)( = [^;]+)?;.*)");
  std::vector<std::string> fields, rows = {"rectification"};
  for (const std::string& line :
       text::split(header.substr(start, header.find("\n};", start) - start), "\n")) {
    std::smatch match;
    if (std::regex_match(line, match, field)) fields.push_back(match[1]);
  }
  for (const OptionRow& row : option_table()) rows.push_back(row.name);
  std::sort(fields.begin(), fields.end());
  std::sort(rows.begin(), rows.end());
  EXPECT_EQ(fields, rows);
}

TEST(OptionTable, IsTheOneInTheDocs) {
  std::string page = contents_of(source_path("docs/settings.md"));
  page.erase(std::remove(page.begin(), page.end(), '`'), page.end());
  std::map<std::string, std::string> documented, expected;
  for (const std::string& line : text::split(page, "\n")) {
    const std::vector<std::string> cells = text::split(line, "|");
    if (cells.size() != 5 || !text::starts_with(cells[1], " --")) continue;
    documented[text::trimmed(cells[0])] = cells[1] + "|" + cells[2] + "|" + cells[3];
  }
  for (const OptionRow& row : option_table()) {
    expected[row.name] = (row.type == Type::Toggle ? " --[no-]" : " --") + row.flag + " | " +
                         row.range + " | " + row.get(Options()) + " ";
  }
  EXPECT_EQ(documented, expected);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
