// The only file that knows Beast. Its blocking calls have no time limits, so one thread shuts the sockets that
// overstay.
#include "server/http/listener.h"

#include <fmt/format.h>
#include <poll.h>

#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <chrono>
#include <list>
#include <thread>

#include "server/api/errors.h"
#include "server/base/logging.h"
#include "server/platform/system.h"

namespace forge::http {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr auto kTimeForHead = 30s;  // With the wait for it to begin.
constexpr auto kTimeForTransfer = 60s;
constexpr auto kTimeToLinger = 2s;
constexpr auto kTimeToFlush = 200ms;
constexpr auto kSweepInterval = 100ms;
constexpr uint32_t kMostHeadBytes = 16 << 10;
constexpr unsigned kHttp11 = 11;

std::string_view View(boost::beast::string_view text) { return {text.data(), text.size()}; }

// A socket with or without TLS, as one type, so that Beast is compiled once. Asio dictates the names.
// NOLINTBEGIN(readability-identifier-naming)
struct Stream {
  template <typename Buffers, typename... Error>
  size_t read_some(const Buffers& buffers, Error&... error) {
    return tls ? tls->read_some(buffers, error...) : socket.read_some(buffers, error...);
  }
  template <typename Buffers, typename... Error>
  size_t write_some(const Buffers& buffers, Error&... error) {
    return tls ? tls->write_some(buffers, error...) : socket.write_some(buffers, error...);
  }

  tcp::socket socket;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
};
// NOLINTEND(readability-identifier-naming)

class Connection final : public Exchange {
 public:
  Connection(tcp::socket socket, asio::ssl::context* tls, size_t most_body_bytes, const Listener::Handler& handler)
      : stream_{std::move(socket)},
        descriptor_(stream_.socket.native_handle()),
        most_body_bytes_(most_body_bytes),
        thread_([this, tls, &handler] { Run(tls, handler); }) {}

  // These three are for other threads.
  bool done() const { return done_; }
  bool overdue() const { return Clock::now() > deadline_.load(); }
  void Shut(int how) const { ::shutdown(descriptor_, how); }

  std::string_view method() const override { return View(parser_->get().method_string()); }
  std::string_view path() const override {
    const std::string_view target = View(parser_->get().target());
    return target.substr(0, target.find('?'));
  }
  std::string_view header(std::string_view name) const override {
    return View(parser_->get()[boost::beast::string_view(name.data(), name.size())]);
  }
  std::string peer() const override {
    error_code gone;
    const tcp::endpoint peer = stream_.socket.remote_endpoint(gone);
    return fmt::format("http:{}:{}", peer.address().to_string(), peer.port());
  }
  bool PeerHasLeft() override { return platform::PeerHasLeft(descriptor_); }

  absl::StatusOr<std::string> ReadBody() override {
    error_code error = wire::error::body_limit;
    if (parser_->content_length().value_or(0) <= most_body_bytes_) {
      if (boost::beast::iequals(parser_->get()[wire::field::expect], "100-continue"))
        Write("HTTP/1.1 100 Continue\r\n\r\n");
      parser_->body_limit(most_body_bytes_);
      error = {};
      if (!parser_->is_done()) Within(kTimeForTransfer, [&] { wire::read(stream_, buffer_, *parser_, error); });
    }
    if (!error) return std::move(parser_->get().body());
    if (error != wire::error::body_limit)
      return Error(v1::ERROR_REASON_CANCELLED, "the request broke off: " + error.message());
    return Error(
        v1::ERROR_REASON_LIMIT_EXCEEDED,
        fmt::format("the request is past the limit of {} bytes (request-bytes); send less at once", most_body_bytes_));
  }

  void Respond(const Head& head, std::string_view body) override {
    WriteHead(head, body.size());
    if (method() != "HEAD") Write(body);
  }
  void BeginStream(const Head& head) override { WriteHead(head, std::nullopt); }
  bool Send(std::string_view piece) override {
    return WriteBuffers(wire::make_chunk(asio::buffer(piece.data(), piece.size())));
  }
  void EndStream() override { WriteBuffers(wire::make_chunk_last()); }

 private:
  template <typename Work>
  void Within(Clock::duration limit, Work work) {
    deadline_ = Clock::now() + limit;
    work();
    deadline_ = Clock::time_point::max();
  }

  void Run(asio::ssl::context* tls, const Listener::Handler& handler) {
    try {
      stream_.socket.set_option(tcp::no_delay(true));
      stream_.socket.set_option(tcp::socket::keep_alive(true));
      if (tls != nullptr) {
        Within(kTimeForHead,
               [&] { stream_.tls.emplace(stream_.socket, *tls).handshake(asio::ssl::stream_base::server); });
      }
      while (reusable_ && ReadHead()) handler(*this);
    } catch (const std::exception& error) {
      Log(LogLevel::kDebug, "http", {{"peer", peer()}, {"message", error.what()}});
    }
    Linger();
    done_ = true;
  }

  bool ReadHead() {
    parser_.emplace();
    parser_->header_limit(kMostHeadBytes);
    parser_->body_limit(UINT64_MAX);  // ReadBody() sets it, so that a refusal can take the protocol's form.
    error_code error;
    Within(kTimeForHead, [&] { wire::read_header(stream_, buffer_, *parser_, error); });
    if (error && parser_->got_some())
      Write("HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
    return !error;
  }

  // Without a length, the body comes in chunks.
  void WriteHead(const Head& head, std::optional<size_t> length) {
    reusable_ = reusable_ && parser_->is_done() && parser_->keep_alive();
    wire::response<wire::empty_body> response(static_cast<wire::status>(head.status), kHttp11);
    for (const auto& [name, value] : head.headers) response.set(name, value);
    response.keep_alive(reusable_);
    length ? response.content_length(*length) : response.chunked(true);
    wire::response_serializer<wire::empty_body> serializer(response);
    Within(kTimeForTransfer, [&] { wire::write_header(stream_, serializer, write_error_); });
  }

  void Write(std::string_view bytes) { WriteBuffers(asio::buffer(bytes.data(), bytes.size())); }

  template <typename Buffers>
  bool WriteBuffers(const Buffers& buffers) {
    if (!write_error_) Within(kTimeForTransfer, [&] { asio::write(stream_, buffers, write_error_); });
    reusable_ = reusable_ && !write_error_;
    return !write_error_;
  }

  // Closing with a request unread would reset the connection, and the peer would lose our refusal.
  void Linger() {
    Shut(SHUT_WR);
    std::array<char, 1 << 14> unread;
    Within(kTimeToLinger, [&] {
      for (error_code ended; !ended && !overdue();) stream_.socket.read_some(asio::buffer(unread), ended);
    });
  }

  Stream stream_;
  const int descriptor_;
  const size_t most_body_bytes_;
  boost::beast::flat_buffer buffer_{size_t{4} * kMostHeadBytes};
  std::optional<wire::request_parser<wire::string_body>> parser_;
  error_code write_error_;
  bool reusable_ = true;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<bool> done_ = false;
  std::jthread thread_;  // Last, so that it starts after the rest is made, and ends before that goes.
};

asio::ssl::context MakeTls(const gate::TlsKeys& keys) {
  asio::ssl::context tls(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.use_certificate_chain(asio::buffer(keys.certificate));
  tls.use_private_key(asio::buffer(keys.key), asio::ssl::context::pem);
  if (!keys.client_ca.empty()) {
    tls.add_certificate_authority(asio::buffer(keys.client_ca));
    tls.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
    // Without one, OpenSSL fails a client that resumes its session.
    static constexpr std::array<unsigned char, 1> kSessionContext = {1};
    SSL_CTX_set_session_id_context(tls.native_handle(), kSessionContext.data(), kSessionContext.size());
  }
  return tls;
}

tcp::endpoint ParseAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  const size_t brackets = address.starts_with('[') ? 1 : 0;
  return {asio::ip::make_address(address.substr(brackets, colon - 2 * brackets)),
          static_cast<uint16_t>(std::stoi(address.substr(colon + 1)))};
}

class Acceptor final : public Listener {
 public:
  Acceptor(const ListenerOptions& options, Handler handler)
      : options_(options),
        handler_(std::move(handler)),
        acceptor_(context_, ParseAddress(options.address)),
        port_(acceptor_.local_endpoint().port()) {
    if (options.tls) tls_.emplace(MakeTls(*options.tls));
    acceptor_.non_blocking(true);
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }

  int port() const override { return port_; }

 private:
  void Run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      pollfd waiting{acceptor_.native_handle(), POLLIN};
      const bool called = ::poll(&waiting, 1, kSweepInterval.count()) > 0;
      connections_.remove_if(std::mem_fn(&Connection::done));
      for (const Connection& connection : connections_) {
        if (connection.overdue()) connection.Shut(SHUT_RDWR);
      }
      if (called) Accept();
    }
    for (const Connection& connection : connections_) connection.Shut(SHUT_RD);
    if (!connections_.empty()) std::this_thread::sleep_for(kTimeToFlush);
    for (const Connection& connection : connections_) connection.Shut(SHUT_RDWR);
    connections_.clear();
  }

  void Accept() {
    try {
      tcp::socket socket = acceptor_.accept();
      if (connections_.size() >= options_.most_connections) return;
      connections_.emplace_back(std::move(socket), tls_ ? &*tls_ : nullptr, options_.most_body_bytes, handler_);
    } catch (const std::exception& error) {  // As when descriptors or threads have run out.
      Log(LogLevel::kWarning, "http", {{"message", error.what()}});
      std::this_thread::sleep_for(kSweepInterval);
    }
  }

  const ListenerOptions options_;
  const Handler handler_;
  asio::io_context context_;
  std::optional<asio::ssl::context> tls_;
  tcp::acceptor acceptor_;
  const int port_;
  std::list<Connection> connections_;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const ListenerOptions& options, Handler handler) {
  try {
    return std::make_unique<Acceptor>(options, std::move(handler));
  } catch (const boost::system::system_error& error) {
    return Error(v1::ERROR_REASON_WRONG_STATE,
                 fmt::format("cannot listen on {}: {}", options.address, error.code().message()));
  }
}

}  // namespace forge::http
