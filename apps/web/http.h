// A request and its response, apart from any HTTP library.
#pragma once

#include <map>
#include <string>

namespace cstereo {
namespace web {

struct Request {
  using Fields = std::map<std::string, std::string>;

  std::string method, path, body;
  Fields query;
  Fields headers;  ///< By their names in lower case.
};

/// The value of a header or of an argument, or "".
inline std::string field(const Request::Fields& fields, const std::string& name) {
  const auto found = fields.find(name);
  return found == fields.end() ? "" : found->second;
}

enum Status : unsigned {
  kOk = 200,
  kNoContent = 204,
  kBadRequest = 400,
  kForbidden = 403,
  kNotFound = 404,
  kTooLarge = 413,
  kServerError = 500,
};

struct Response {
  Status status;
  std::string type, body;
};

inline Response plain(Status status, const std::string& text) {
  return {status, "text/plain; charset=utf-8", text};
}

}  // namespace web
}  // namespace cstereo
