#include "storage/postgres/connection.h"

#include <libpq-fe.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <vector>

#include "server/base/status.h"

namespace forge::storage::postgres {
namespace {

constexpr size_t kArraySizeOffset = 12;

std::string BigEndian(uint64_t number, size_t bytes) {
  std::string encoded(bytes, '\0');
  for (; bytes > 0; number >>= 8) encoded[--bytes] = static_cast<char>(number);
  return encoded;
}

absl::Status Away(std::string_view why) {
  return absl::UnavailableError("the database is away: " + std::string(why.substr(0, why.find('\n'))));
}

std::string_view Field(const PGresult* result, int code) {
  const char* value = PQresultErrorField(result, code);
  return value == nullptr ? "" : value;
}

absl::Status FailureOf(const PGresult* result) {
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) return absl::OkStatus();
  const std::string_view state = Field(result, PG_DIAG_SQLSTATE);
  if (state.empty()) return Away(PQresultErrorMessage(result));
  const std::string message(Field(result, PG_DIAG_MESSAGE_PRIMARY));
  if (state == "XX001" || state == "XX002") return absl::DataLossError("the database is damaged: " + message);
  return absl::UnavailableError("the database refuses: " + message);
}

// Forge's default for a setting, unless libpq's variable gives one. The URL overrides both.
const char* UnlessSet(const char* variable, const char* value) {
  return std::getenv(variable) == nullptr ? value : nullptr;
}

}  // namespace

std::string Bigint(uint64_t number) { return BigEndian(std::min<uint64_t>(number, INT64_MAX), 8); }

// One dimension, no nulls, the type, the size and the first index.
Array::Array(Element type) {
  for (const int word : {1, 0, static_cast<int>(type), 0, 1}) bytes_ += BigEndian(word, 4);
}

void Array::Add(std::string_view element) {
  bytes_.append(BigEndian(element.size(), 4)).append(element);
  bytes_.replace(kArraySizeOffset, 4, BigEndian(++size_, 4));
}

Rows::Rows(pg_result* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

std::string_view Rows::Bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column), static_cast<size_t>(PQgetlength(result_.get(), row, column))};
}

uint64_t Rows::Number(int row, int column) const {
  uint64_t number = 0;
  for (const char byte : Bytes(row, column)) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

absl::Status CheckUrl(const std::string& url) {
  const size_t authority = url.find("//") + 2;
  const size_t last_at = url.rfind('@');
  const bool ambiguous = last_at != std::string::npos && url.find_first_of("@/?", authority) < last_at;
  PQconninfoOption* parsed = ambiguous ? nullptr : PQconninfoParse(url.c_str(), nullptr);
  if (parsed == nullptr) {
    return absl::InvalidArgumentError(
        "the database's URL is malformed; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE?SETTING=VALUE, with any "
        "@ / ? % or space in a part percent-encoded, or give the password in PGPASSWORD or PGPASSFILE");
  }
  PQconninfoFree(parsed);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& url) {
  // A standby would answer reads from the past, so it is passed over.
  const std::array<const char*, 5> names = {"connect_timeout", "target_session_attrs", "fallback_application_name",
                                            "dbname"};
  const std::array<const char*, 5> values = {UnlessSet("PGCONNECT_TIMEOUT", "3"),
                                             UnlessSet("PGTARGETSESSIONATTRS", "read-write"), "forge-server",
                                             url.c_str()};
  auto opened = std::make_unique<Connection>(PQconnectdbParams(names.data(), values.data(), 1));
  if (PQstatus(opened->connection_) != CONNECTION_OK || PQsetnonblocking(opened->connection_, 1) != 0) {
    return Away(PQerrorMessage(opened->connection_));
  }
  return opened;
}

// A commit whose wait for a standby was cancelled succeeds with a warning, though it may not outlast a failover.
Connection::Connection(pg_conn* connection) : connection_(connection) {
  const auto keep = [](void* warning, const PGresult* notice) {
    if (Field(notice, PG_DIAG_SOURCE_FUNCTION) != "SyncRepWaitForLSN") return;
    *static_cast<std::string*>(warning) = Field(notice, PG_DIAG_MESSAGE_PRIMARY);
  };
  PQsetNoticeReceiver(connection_, keep, &warning_);
}

Connection::~Connection() { PQfinish(connection_); }

absl::StatusOr<Rows> Connection::Run(const char* statement, Parameters parameters, std::chrono::milliseconds patience) {
  std::vector<const char*> values;
  std::vector<int> sizes;
  for (const std::string_view parameter : parameters) {
    values.push_back(parameter.empty() ? "" : parameter.data());
    sizes.push_back(static_cast<int>(parameter.size()));
  }
  const std::vector<int> binary(values.size(), 1);
  if (PQsendQueryParams(connection_, statement, static_cast<int>(values.size()), nullptr, values.data(), sizes.data(),
                        binary.data(), 1) == 0) {
    return Away(PQerrorMessage(connection_));
  }
  return Finish(patience);
}

absl::Status Connection::RunScript(const std::string& script) {
  if (PQsendQuery(connection_, script.c_str()) == 0) return Away(PQerrorMessage(connection_));
  return Finish(std::chrono::minutes(1)).status();
}

// The commit comes after the rows, so success is known only at the very end.
absl::StatusOr<Rows> Connection::Finish(std::chrono::milliseconds patience) {
  std::optional<Rows> last;
  while (true) {
    FORGE_RETURN_IF_ERROR(Exchange(patience));
    PGresult* result = PQgetResult(connection_);
    if (result == nullptr) break;
    last.emplace(result);
    FORGE_RETURN_IF_ERROR(FailureOf(result));
  }
  if (!last || PQtransactionStatus(connection_) == PQTRANS_UNKNOWN) return Away(PQerrorMessage(connection_));
  if (!warning_.empty()) return Away(warning_);
  return *std::move(last);
}

// Sends and receives until there is a result to take.
absl::Status Connection::Exchange(std::chrono::milliseconds patience) {
  while (true) {
    const int unsent = PQflush(connection_);
    if (unsent < 0) return Away(PQerrorMessage(connection_));
    if (PQisBusy(connection_) == 0) return absl::OkStatus();
    pollfd socket{.fd = PQsocket(connection_), .events = static_cast<int16_t>(POLLIN | (unsent > 0 ? POLLOUT : 0))};
    const int ready = ::poll(&socket, 1, static_cast<int>(patience.count()));
    if (ready == 0 || (ready < 0 && errno != EINTR)) return Away("it did not answer in time");
    if (PQconsumeInput(connection_) == 0) return Away(PQerrorMessage(connection_));
  }
}

bool Connection::HungUp() const {
  pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
  return ::poll(&socket, 1, 0) != 0;
}

std::string Connection::LocalHost() const {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  if (::getsockname(PQsocket(connection_), address, &size) != 0 || address->sa_family == AF_UNIX ||
      ::getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
    return "127.0.0.1";
  }
  return address->sa_family == AF_INET6 ? "[" + std::string(host.data()) + "]" : host.data();
}

}  // namespace forge::storage::postgres
