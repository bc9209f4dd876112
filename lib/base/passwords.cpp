#include "lib/base/passwords.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "lib/base/strings.h"

namespace cstereo {
namespace support {
namespace {

using Strings = std::vector<std::string>;

constexpr std::size_t kNowhere = std::string::npos;
constexpr char kSpaces[] = " \t\r\n";

// A shorter piece is blanked only where it stands alone. Blanking "e" in every word would spell it.
constexpr std::size_t kTellingLength = 4;

bool is_wordy(char c) {
  return static_cast<unsigned char>(c) >= 0x80 || std::isalnum(static_cast<unsigned char>(c));
}

std::size_t start_of_word(const std::string& text, std::size_t at) {
  return text.find_last_of(kSpaces, at) + 1;
}

// "user:password@host", with or without a scheme. The password may hold any character.
void add_logins(const std::string& text, Strings& passwords) {
  const bool one_url = text.find("://") < text.find_first_of(kSpaces);
  for (std::size_t at = text.find('@'); at != kNowhere; at = text.find('@', at + 1)) {
    const std::size_t scheme = one_url ? 0 : text.rfind("://", at);
    std::size_t colon = text.find(':', std::min(scheme, start_of_word(text, at)));
    if (colon < at && text[colon + 1] == '/') colon = text.find(':', colon + 1);
    if (colon < at) passwords.push_back(text.substr(colon + 1, at - colon - 1));
  }
}

// An unquoted value with spaces in it runs on to the next link or property.
std::size_t end_of_value(const std::string& text, std::size_t start) {
  if (text[start] == '"' || text[start] == '\'') {
    const char quote = text[start];
    for (++start; start < text.size() && text[start] != quote;) start += 1 + (text[start] == '\\');
  }
  for (std::size_t end = text.find_first_of(kSpaces, start);;) {
    const std::size_t next = text.find_first_not_of(kSpaces, end);
    if (next == kNowhere || text[next] == '!') return end;
    const std::size_t after = text.find_first_of(kSpaces, next);
    if (text.find('=', next) < after) return end;
    end = after;
  }
}

// "user-pw=x" in a pipeline, "password=x" in a URL, and the like.
void add_values(const std::string& text, Strings& passwords) {
  const std::string lower = text::lower_case(text);
  for (const std::string key : {"pw", "pwd", "pass", "passwd", "password", "passphrase", "token"}) {
    for (std::size_t at = lower.find(key); at != kNowhere; at = lower.find(key, at + 1)) {
      const std::size_t sign = text.find_first_not_of(kSpaces, at + key.size());
      if (sign == kNowhere || text[sign] != '=') continue;
      const std::size_t start = text.find_first_not_of(kSpaces, sign + 1);
      if (start == kNowhere) continue;
      std::size_t end = end_of_value(text, start);
      if (text.find("://", start_of_word(text, at)) < at)
        end = std::min(end, text.find('&', start));
      passwords.push_back(text.substr(start, end - start));
    }
  }
}

// Without the quotes and backslashes of a pipeline, or the percent escapes of a URL.
std::string unescaped(const std::string& text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string code = text.substr(i + 1, 2);
    if (text[i] == '%' && code.size() == 2 &&
        code.find_first_not_of("0123456789abcdefABCDEF") == kNowhere) {
      plain += static_cast<char>(std::stoi(code, nullptr, 16));
      i += 2;
    } else if (text[i] != '\\' && text[i] != '"') {
      plain += text[i];
    }
  }
  return plain;
}

// A parser that stumbles over a password quotes the piece that it stopped at.
void add_with_pieces(const std::string& password, Strings& secrets) {
  secrets.push_back(password);
  for (auto at = password.begin(); at != password.end();) {
    const auto first = std::find_if(at, password.end(), is_wordy);
    at = std::find_if_not(first, password.end(), is_wordy);
    secrets.emplace_back(first, at);
  }
}

void blank(const std::string& secret, std::string& message) {
  if (secret.empty()) return;
  for (std::size_t at = message.find(secret); at != kNowhere; at = message.find(secret, at + 1)) {
    const bool in_word =
        (at > 0 && is_wordy(message[at - 1])) || is_wordy(message[at + secret.size()]);
    if (in_word && secret.size() < kTellingLength) continue;
    message.replace(at, secret.size(), "***");
    at += 2;
  }
}

}  // namespace

std::string without_passwords(std::string message, const std::string& given) {
  Strings passwords, secrets;
  add_logins(given, passwords);
  add_values(given, passwords);
  for (const std::string& password : passwords) {
    add_with_pieces(password, secrets);
    add_with_pieces(unescaped(password), secrets);
  }
  std::sort(secrets.begin(), secrets.end(),
            [](const std::string& a, const std::string& b) { return a.size() > b.size(); });
  for (const std::string& secret : secrets) blank(secret, message);
  return message;
}

}  // namespace support
}  // namespace cstereo
