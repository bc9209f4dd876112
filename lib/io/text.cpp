#include "lib/io/text.h"

#include <glib.h>

#include <memory>

#include "lib/io/files.h"

namespace cstereo {
namespace text {

std::string replaced(const std::string& text, const std::string& from, const char* to) {
  std::string out;
  std::size_t done = 0;
  for (std::size_t at; (at = text.find(from, done)) != std::string::npos; done = at + from.size()) {
    out.append(text, done, at - done).append(to);
  }
  return out.append(text, done, std::string::npos);
}

std::string as_text(std::string text, const std::string& path) {
  // Notepad and PowerShell save UTF-16, which alone of texts has zero bytes.
  if (text.find('\0') != std::string::npos) {
    const char* encoding = text[0] == '\xfe' || text[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
    gsize taken = 0, size = 0;  // Given `taken`, it passes over half a character at the end.
    const std::unique_ptr<gchar, void (*)(void*)> utf8(
        g_convert(text.data(), text.size(), "UTF-8", encoding, &taken, &size, nullptr), g_free);
    if (utf8) text.assign(utf8.get(), size);
  }
  static const char* const kChanges[][2] = {
      {"\xef\xbb\xbf", ""},   // Byte order marks, also where files were joined.
      {"\xe2\x80\x8b", ""},   // Zero-width spaces, from web pages.
      {"\xc2\xa0", " "},      // No-break spaces, from the same.
      {"\xe2\x88\x92", "-"},  // Minus signs, from PDF files.
      {"\x1a", ""},           // DOS's end of file.
      {"\r\r\n", "\n"},       // CRLF written in text mode.
      {"\r\n", "\n"},        {"\r", "\n"}};
  for (const auto& change : kChanges) text = replaced(text, change[0], change[1]);
  const auto is_binary = [](char c) { return is_control(c) && c != '\n' && c != '\t'; };
  if (std::any_of(text.begin(), text.end(), is_binary)) {
    throw Error(path + " is not a text file");
  }
  if (trimmed(text).empty()) throw Error(path + " is empty");
  return text;
}

std::string read_text(const std::string& path) {
  return as_text(support::read_file(path, kMaxFileBytes), path);
}

void fail_at(const std::string& path, int line, const std::string& problem,
             std::size_t most_bytes) {
  throw Error(path + (line > 0 ? ", line " + std::to_string(line) : "") + ": " +
              printable(problem, most_bytes));
}

}  // namespace text
}  // namespace cstereo
