#include "lib/io/text.h"

#include <random>

#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

using Numbers = std::vector<double>;

std::string decoded(const std::string& bytes) {
  const TempFolder folder;
  return text::read_text(folder.write("file", bytes));
}

std::string utf16(const std::u16string& units, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : units) {
    const char high = static_cast<char>(unit >> 8), low = static_cast<char>(unit & 0xff);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

YAML::Node parse(const std::string& yaml) {
  return text::parse_yaml(yaml, "f.yaml");
}

std::string parse_error(const std::string& yaml) {
  return error_of([&] { parse(yaml); });
}

TEST(Text, DecodesWhatEditorsSave) {
  const std::string clean = "a: -1\n# \u00e9\u20ac\U0001F600\n";
  const std::u16string wide = u"a: -1\r\n# \u00e9\u20ac\U0001F600\r\n";
  EXPECT_EQ(decoded("\xef\xbb\xbf" + clean), clean);
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(decoded(utf16(wide, big_endian)), clean);
    EXPECT_EQ(decoded(utf16(u"\ufeff" + wide, big_endian)), clean);
  }
  EXPECT_EQ(decoded("a:\u00a0\u22121\rb: 2\r\r\nc: 3\x1a"), "a: -1\nb: 2\nc: 3");
}

TEST(Text, RefusesWhatIsNotSmallText) {
  EXPECT_TRUE(contains(error_of([] { decoded(" \n"); }), "is empty"));
  EXPECT_TRUE(contains(error_of([] { decoded("\x89PNG\x01\x02"); }), "not a text file"));
  EXPECT_TRUE(contains(error_of([] { decoded("\x1f\x8b\x08"); }), "not a text file"));
  EXPECT_NE(error_of([] { decoded(std::string(text::kMaxFileBytes + 1, 'a')); }), "no error");
}

TEST(Text, NumbersSurviveWriting) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-1, 1);
  for (int i = 0; i < 200; ++i) {
    const double number = any(random) * std::pow(10, i % 30 - 15);
    double again = 0;
    ASSERT_TRUE(text::parse_number(text::exact(number), again));
    EXPECT_EQ(again, number);
  }
  EXPECT_EQ(text::exact(0.1), "0.1");
  EXPECT_EQ(text::exact(1e-7), "1.0e-07");  // Python's YAML takes "1e-07" for a string.
  double ignored = 0;
  for (const char* bad : {"", "1,5", "nan", "inf", "1e999", "2 px"}) {
    EXPECT_FALSE(text::parse_number(bad, ignored)) << bad;
  }
}

TEST(Yaml, ReadsOpenCvsDialectAliasesAndSeveralDocuments) {
  const YAML::Node root = parse(
      "```yaml\n%YAML:1.0\n---\nm: !!opencv-matrix\n\trows:1\n\tdata:[1., 2e-1]\n"
      "base: &b {x: 1, y: 2}\nmore: {y: 3, <<: *b}\n...\n---\nlast: [[1], [2, 3]]\n");
  EXPECT_EQ(root["m"]["data"].as<Numbers>(), (Numbers{1, 0.2}));
  EXPECT_EQ(root["m"]["rows"].as<int>(), 1);
  EXPECT_EQ(root["more"]["x"].as<int>(), 1);
  EXPECT_EQ(root["more"]["y"].as<int>(), 3);
  EXPECT_EQ(root["more"].size(), 2U);
  EXPECT_EQ(root["last"][1].as<Numbers>(), (Numbers{2, 3}));
}

TEST(Yaml, ErrorsNameTheLine) {
  EXPECT_TRUE(contains(parse_error("a: 1\nb: 2\na: 3\n"), "line 3: a is given twice"));
  EXPECT_TRUE(contains(parse_error("{a: 1}\n,"), "line 2: not valid YAML: a stray"));
  EXPECT_TRUE(contains(parse_error("a: 1\nb: c: d\n"), "line 2: not valid YAML"));
  EXPECT_TRUE(contains(parse_error("a:\n\tb: [1]\n  c: 2\n"), "spaces, not tabs"));
}

TEST(Yaml, AMessageIsOneShortLineOfWholeCharacters) {
  EXPECT_EQ(parse_error("\"a\\nb\": 1\n\"a\\nb\": 2"), "f.yaml, line 2: a b is given twice");
  EXPECT_LT(parse_error("a: *" + std::string(9000, 'x')).size(), 500U);
  const std::string start(39, 'a');
  EXPECT_EQ(text::quoted(start + "\u20ac"), "'" + start + "...'");
}

TEST(Yaml, RefusesTreesPastItsLimits) {
  EXPECT_TRUE(contains(parse_error("a: " + std::string(50000, '[')), "levels deep"));
  EXPECT_TRUE(contains(parse_error("a: &x [*x]"), "alias"));
  std::string doubling = "k0: &k0 [1, 1]\n";
  for (int i = 1; i < 28; ++i) {
    const std::string name = "k" + std::to_string(i), before = "*k" + std::to_string(i - 1);
    doubling += text::join({name, ": &", name, " [", before, ", ", before, "]\n"}, "");
  }
  EXPECT_TRUE(contains(parse_error(doubling), "too many values"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
