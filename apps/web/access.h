// Where the server listens, and whom it answers.
//
// Any page that the user has open can make their browser send requests to the server, even on
// loopback. Three things keep such a page out. It gets no CORS header, so it can neither read an
// answer nor send the PUT that changes a setting. A request that names another origin is refused.
// And a page whose own name is made to resolve to us (DNS rebinding) has neither a loopback name in
// its Host header, nor the token.
#pragma once

#include "apps/web/http.h"

namespace cstereo {
namespace web {

class Access {
 public:
  /// Reads "[ADDRESS:]PORT", and makes a token if there is an address. Throws OptionError.
  explicit Access(const std::string& where);

  const std::string& address() const { return address_; }
  int port() const { return port_; }

  /// What to open in a browser, once the server has this port.
  std::string url(int port) const;

  /// Why the request is refused, or "".
  std::string refusal(const Request& request) const;

 private:
  std::string address_, token_;
  int port_ = 0;
};

}  // namespace web
}  // namespace cstereo
