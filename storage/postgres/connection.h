// One connection to PostgreSQL, on which no wait is endless. Parameters and results are in the binary format.
#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct pg_conn;
struct pg_result;

namespace forge::storage::postgres {

// A text or a bytea is its own bytes. These make the other parameters.
std::string Bigint(uint64_t number);
enum class Element : uint8_t { kBytea = 17, kBigint = 20, kText = 25 };  // The types' OIDs.
class Array {
 public:
  explicit Array(Element type);
  void Add(std::string_view element);
  std::string_view bytes() const { return bytes_; }

 private:
  std::string bytes_;
  uint32_t size_ = 0;
};

class Rows {
 public:
  explicit Rows(pg_result* result);

  int size() const;
  // Empty for NULL.
  std::string_view Bytes(int row, int column) const;
  uint64_t Number(int row, int column) const;  // Of a bigint.
  bool Truth(int row, int column) const { return Bytes(row, column) == "\1"; }

 private:
  std::shared_ptr<pg_result> result_;
};

using Parameters = std::initializer_list<std::string_view>;

// Refuses a URL that libpq would misread, and so might quote the password from.
absl::Status CheckUrl(const std::string& url);

// Not thread-safe. Every failure is UNAVAILABLE, or DATA_LOSS if the server finds its files damaged. After one, whether
// the statement took effect is unknown, and the connection is of no more use.
class Connection {
 public:
  // How long the server may be silent.
  static constexpr std::chrono::milliseconds kPatience{5000};

  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& url);
  explicit Connection(pg_conn* connection);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  absl::StatusOr<Rows> Run(const char* statement, Parameters parameters = {},
                           std::chrono::milliseconds patience = kPatience);
  // Several statements, without parameters.
  absl::Status RunScript(const std::string& script);

  // For an idle connection: whether the server has hung up, or said that it will.
  bool HungUp() const;
  // This end's address, or loopback for a Unix socket.
  std::string LocalHost() const;

 private:
  absl::StatusOr<Rows> Finish(std::chrono::milliseconds patience);
  absl::Status Exchange(std::chrono::milliseconds patience);

  pg_conn* const connection_;
  std::string warning_;  // For the statement in progress.
};

}  // namespace forge::storage::postgres
