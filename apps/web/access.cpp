#include "apps/web/access.h"

#include <unistd.h>

#include <random>

#include "cstereo/error.h"
#include "cstereo/spelling.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace web {
namespace {

constexpr int kTokenDigits = 32;
constexpr SettingNames kWeb = {"web", "web", "web"};

std::string new_token() {
  std::random_device random("/dev/urandom");
  std::string token;
  for (int i = 0; i < kTokenDigits; ++i) token += "0123456789abcdef"[random() % 16];
  return token;
}

// Its time does not tell how much of the token was right.
bool is_token(const std::string& given, const std::string& token) {
  if (given.size() != token.size()) return false;
  volatile int differences = 0;
  for (std::size_t i = 0; i < token.size(); ++i) differences = differences | (given[i] ^ token[i]);
  return differences == 0;
}

// Any port will do, since an SSH tunnel may change it.
bool names_loopback(const std::string& host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  const bool has_port = colon != std::string::npos && host[colon] == ':';
  const std::string name = text::lower_case(has_port ? host.substr(0, colon) : host);
  return name == "localhost" || name == "127.0.0.1" || name == "[::1]";
}

bool comes_from_another_site(const Request& request) {
  const std::string host = field(request.headers, "host");
  const std::string origin = field(request.headers, "origin");
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host) return true;
  const std::string site = field(request.headers, "sec-fetch-site");
  const bool follows_a_link = request.method == "GET" && request.path == "/" &&
                              field(request.headers, "sec-fetch-dest") == "document";
  return !site.empty() && site != "same-origin" && site != "none" && !follows_a_link;
}

}  // namespace

Access::Access(const std::string& where) : address_("127.0.0.1") {
  const std::size_t colon = where.rfind(':');
  const bool has_address = colon != std::string::npos;
  if (!text::parse_integer(where.substr(has_address ? colon + 1 : 0), port_) || port_ < 0 ||
      port_ > 65535 || colon == 0) {
    throw OptionError(spelt(kWeb) + " is " + text::quoted(where) +
                      ", but must be PORT or ADDRESS:PORT, as in 8080 or 0.0.0.0:8080");
  }
  if (!has_address) return;
  const bool bracketed = where.front() == '[' && where[colon - 1] == ']';
  address_ = bracketed ? where.substr(1, colon - 2) : where.substr(0, colon);
  token_ = new_token();
}

std::string Access::url(int port) const {
  std::string host = address_.find(':') == std::string::npos ? address_ : "[" + address_ + "]";
  char name[256] = {};
  if ((address_ == "0.0.0.0" || address_ == "::") && ::gethostname(name, sizeof name - 1) == 0) {
    host = name;
  }
  return "http://" + host + ":" + std::to_string(port) + (token_.empty() ? "/" : "/?token=") +
         token_;
}

std::string Access::refusal(const Request& request) const {
  if (comes_from_another_site(request)) return "Only cstereo's own page may ask this.";
  if (token_.empty()) {
    return names_loopback(field(request.headers, "host"))
               ? ""
               : "This view answers only to localhost. For another name, give " + spelt(kWeb) +
                     " an address.";
  }
  return is_token(field(request.query, "token"), token_)
             ? ""
             : "This view needs its token. Open the link that cstereo printed as it started.";
}

}  // namespace web
}  // namespace cstereo
