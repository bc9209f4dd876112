// An HTTP server with one thread, of low priority. It never waits for a client, so one that is slow
// or stuck holds up nobody, and all of them together can take no more than that thread.
#pragma once

#include <functional>
#include <memory>

#include "apps/web/access.h"

namespace cstereo {
namespace web {

class Server {
 public:
  /// Called on the server's thread, for each request that Access lets in.
  using Handler = std::function<Response(const Request&)>;

  /// Throws Error if it cannot listen. With port 0, the system chooses one.
  Server(const Access& access, const Handler& handler);

  const std::string& url() const { return url_; }

 private:
  std::string url_;
  std::shared_ptr<void> running_;
};

}  // namespace web
}  // namespace cstereo
