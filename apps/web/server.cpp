// It uses libmicrohttpd's oldest names and functions, for the sake of the older boards.
#include "apps/web/server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "cstereo/error.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace web {
namespace {

using Result = decltype(MHD_queue_response(nullptr, 0, nullptr));  // It was int before 0.9.71.

// The pipe wakes the thread at the end, even while it has all the connections that it may.
constexpr unsigned kFlags = MHD_USE_SELECT_INTERNALLY | MHD_USE_POLL | MHD_USE_PIPE_FOR_SHUTDOWN;
constexpr unsigned kMostConnections = 128, kIdleLimitS = 10;
constexpr std::size_t kLongestBody = 1024;
constexpr int kNiceness = 10;

// The page may use nothing but itself, and no other page may embed or frame any of it.
constexpr const char* kHeaders[][2] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
     "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
     "frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
};

struct Site {
  Access access;
  Server::Handler handler;
  bool lowered_priority;
};

Result collect(void* context, MHD_ValueKind kind, const char* name, const char* value) {
  Request& request = *static_cast<Request*>(context);
  const bool is_header = kind == MHD_HEADER_KIND;
  (is_header ? request.headers[text::lower_case(name)] : request.query[name]) = value ? value : "";
  return MHD_YES;
}

Result send(MHD_Connection* connection, const Response& response) {
  MHD_Response* const reply = MHD_create_response_from_buffer(
      response.body.size(), const_cast<char*>(response.body.data()), MHD_RESPMEM_MUST_COPY);
  if (reply == nullptr) return MHD_NO;
  MHD_add_response_header(reply, "Content-Type", response.type.c_str());
  for (const auto& header : kHeaders) MHD_add_response_header(reply, header[0], header[1]);
  const Result result = MHD_queue_response(connection, response.status, reply);
  MHD_destroy_response(reply);
  return result;
}

Response respond(const Site& site, const Request& request) {
  const std::string refusal = site.access.refusal(request);
  if (!refusal.empty()) return plain(kForbidden, refusal);
  if (request.body.size() > kLongestBody) return plain(kTooLarge, "The value is too long.");
  try {
    return site.handler(request);
  } catch (const std::runtime_error& error) {
    return plain(kBadRequest, error.what());
  } catch (const std::exception& error) {
    return plain(kServerError, error.what());
  }
}

// Called once for the headers, once for each piece of the body, and once at the end.
Result on_request(void* context, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* piece, std::size_t* piece_bytes,
                  void** kept) try {
  Site& site = *static_cast<Site*>(context);
  if (!site.lowered_priority) {  // On Linux, each thread has its own.
    const auto thread = static_cast<id_t>(::syscall(SYS_gettid));
    ::setpriority(PRIO_PROCESS, thread, ::getpriority(PRIO_PROCESS, thread) + kNiceness);
    site.lowered_priority = true;
  }
  if (*kept == nullptr) {
    *kept = new Request{method, path, "", {}, {}};
    for (const MHD_ValueKind kind : {MHD_HEADER_KIND, MHD_GET_ARGUMENT_KIND}) {
      MHD_get_connection_values(connection, kind, collect, *kept);
    }
    return MHD_YES;
  }
  Request& request = *static_cast<Request*>(*kept);
  if (*piece_bytes == 0) return send(connection, respond(site, request));
  if (request.body.size() <= kLongestBody) request.body.append(piece, *piece_bytes);
  *piece_bytes = 0;
  return MHD_YES;
} catch (const std::bad_alloc&) {
  return MHD_NO;
}

void on_finished(void*, MHD_Connection*, void** kept, MHD_RequestTerminationCode) {
  delete static_cast<Request*>(*kept);
  *kept = nullptr;
}

// The socket is ours, because the library does not say why it cannot listen.
int listen_on(const Access& access) {
  const std::string port = std::to_string(access.port());
  const std::string failure =
      "cannot listen on " + text::printable(access.address()) + ":" + port + ": ";
  addrinfo hints = {}, *found = nullptr;
  hints.ai_socktype = SOCK_STREAM;
  const int code = ::getaddrinfo(access.address().c_str(), port.c_str(), &hints, &found);
  if (code != 0) throw Error(failure + ::gai_strerror(code));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  const int socket = ::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const int on = 1;
  if (socket >= 0 && ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      ::bind(socket, found->ai_addr, found->ai_addrlen) == 0 && ::listen(socket, SOMAXCONN) == 0) {
    return socket;
  }
  const std::string reason = std::strerror(errno);
  if (socket >= 0) ::close(socket);
  throw Error(failure + reason);
}

int port_of(int socket) {
  sockaddr_in6 address = {};  // IPv4 has its port in the same place.
  socklen_t size = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

}  // namespace

Server::Server(const Access& access, const Handler& handler) {
  const std::shared_ptr<Site> site(new Site{access, handler, false});
  const int socket = listen_on(access);
  url_ = access.url(port_of(socket));
  MHD_Daemon* const daemon = MHD_start_daemon(
      kFlags, 0, nullptr, nullptr, on_request, site.get(), MHD_OPTION_LISTEN_SOCKET, socket,
      MHD_OPTION_CONNECTION_LIMIT, kMostConnections, MHD_OPTION_CONNECTION_TIMEOUT, kIdleLimitS,
      MHD_OPTION_NOTIFY_COMPLETED, on_finished, static_cast<void*>(nullptr), MHD_OPTION_END);
  if (daemon == nullptr) throw Error("cannot start the web server: out of memory or threads");
  running_.reset(daemon, [site](MHD_Daemon* started) { MHD_stop_daemon(started); });
}

}  // namespace web
}  // namespace cstereo
