#include "apps/web/server.h"
#include "cstereo/error.h"

namespace cstereo {
namespace web {

Server::Server(const Access&, const Handler&) {
  throw Error("this build has no web page: install libmicrohttpd-dev, and build cstereo again");
}

}  // namespace web
}  // namespace cstereo
