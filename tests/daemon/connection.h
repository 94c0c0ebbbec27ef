// A bare client that calls any method by its name, in JSON. Unlike the client library it never retries, so a test sees
// just what the daemon said.
#pragma once

#include <chrono>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace grpc {
class Channel;
}

namespace forge::testing {

using Json = nlohmann::json;

// A 64-bit field, which JSON holds as a string.
inline uint64_t Number(const Json& field) { return std::stoull(field.get<std::string>()); }

struct Reply {
  std::string code;  // Such as "OK" or "NOT_FOUND".
  std::string message;
  // From the trailing metadata.
  std::string reason;
  std::string item;
  std::string field;
  Json body;

  bool ok() const { return code == "OK"; }
};
std::ostream& operator<<(std::ostream& out, const Reply& reply);

struct ConnectionOptions {
  std::string token;
  // Paths of PEM files. With `ca`, the connection uses TLS.
  std::string ca;
  std::string certificate;
  std::string key;
  std::chrono::milliseconds timeout = std::chrono::minutes(2);
};

// A call whose request has been sent. It is cancelled when this object goes.
class Stream {
 public:
  virtual ~Stream() = default;

  // The next message, or nothing at the end.
  virtual std::optional<Json> Read() = 0;
  // Reads to the end. The body is the last message that this read.
  virtual Reply Finish() = 0;
};

class Connection {
 public:
  explicit Connection(const std::string& address, ConnectionOptions options = {});

  std::unique_ptr<Stream> Open(const std::string& method, const Json& request) const;
  Reply Try(const std::string& method, const Json& request) const { return Open(method, request)->Finish(); }
  // The response. A failure throws.
  Json Call(const std::string& method, const Json& request) const;

  // Calls AddBelief with an action, which is never taken for a repeat of another.
  Reply Add(const std::string& session, const std::string& statement, const Json& options = Json::object()) const;
  // All the pages of a list, joined.
  Json ListAll(const std::string& method, Json request, const std::string& field) const;
  std::vector<std::string> Statements(const std::string& session) const;
  std::string Health(const std::string& service = "") const;

 private:
  ConnectionOptions options_;
  std::shared_ptr<grpc::Channel> channel_;
};

struct MethodInfo {
  std::string name;
  bool takes_write_options = false;
  std::string path;
  bool streams = false;
};

// Every method of every service in proto/forge/v1.
std::vector<MethodInfo> ApiMethods();

}  // namespace forge::testing
