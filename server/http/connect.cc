#include "server/http/connect.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "server/api/errors.h"
#include "server/base/json_style.h"
#include "server/base/strings.h"

namespace forge::http {
namespace {

using nlohmann::json;
namespace proto_json = google::protobuf::util;

// A message of a stream follows a byte of flags and four of length.
constexpr size_t kPrefixBytes = 5;
constexpr char kEndOfStream = 2;
constexpr std::string_view kByteOrderMark = "\uFEFF";

struct Code {
  const char* name;
  unsigned status;
};
// By absl::StatusCode.
constexpr auto kCodes = std::to_array<Code>({{"", 200},
                                             {"canceled", 499},
                                             {"unknown", 500},
                                             {"invalid_argument", 400},
                                             {"deadline_exceeded", 504},
                                             {"not_found", 404},
                                             {"already_exists", 409},
                                             {"permission_denied", 403},
                                             {"resource_exhausted", 429},
                                             {"failed_precondition", 400},
                                             {"aborted", 409},
                                             {"out_of_range", 400},
                                             {"unimplemented", 501},
                                             {"internal", 500},
                                             {"unavailable", 503},
                                             {"data_loss", 500},
                                             {"unauthenticated", 401}});

const Code& CodeOf(const absl::Status& status) { return kCodes.at(static_cast<size_t>(status.code())); }

json ErrorOf(const absl::Status& failure) {
  return {{"code", CodeOf(failure).name}, {"message", std::string(failure.message())}};
}

std::string Dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

Head HeadFor(const std::string& content_type) {
  return {.headers = {
              {"Content-Type", content_type}, {"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}}};
}

std::string Enveloped(std::string_view message, char flags = 0) {
  std::string envelope(1, flags);
  for (const int shift : {24, 16, 8, 0}) envelope += static_cast<char>(message.size() >> shift);
  return envelope.append(message);
}

absl::Status Malformed(std::string_view problem) { return Error(v1::ERROR_REASON_INVALID_FIELD, problem); }

std::string SessionOf(const Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("session");
  return field == nullptr ? "" : request.GetReflection()->GetString(request, field);
}

class ConnectCall final : public gate::Caller {
 public:
  ConnectCall(const Route& route, Exchange& exchange, std::string content_type)
      : route_(route), exchange_(exchange), content_type_(std::move(content_type)) {}

  std::string_view authorization() const override { return exchange_.header("Authorization"); }
  std::chrono::system_clock::time_point deadline() const override { return deadline_; }
  std::string peer() const override { return exchange_.peer(); }

  // A caller whom the gate will refuse is not worth the memory for their request.
  void Serve(session::Engine& engine, gate::Gate& gate) {
    const std::unique_ptr<Message> first(route_.request->New());
    const absl::Status read =
        gate.Admits(*route_.method, *this) ? ReadFirst(*first) : Malformed("the token has changed");
    Finish(gate.Serve(*route_.method, SessionOf(*first), *this, [&](const Call& call) {
      FORGE_RETURN_IF_ERROR(read);
      absl::Status interruption;
      const auto receive = [&](Message* request) { return !unread_.empty() && (interruption = Take(*request)).ok(); };
      const auto send = [&](const Message& response) {
        if (route_.method->access == Access::kWatch || begun_) interruption = gate.Reauthorize(*this, call);
        return interruption.ok() && Send(response);
      };
      const absl::Status ended = route_.invoke(engine, call, {*first, receive, send});
      return interruption.ok() ? ended : interruption;
    }));
  }

 private:
  bool LooksGone() override { return exchange_.PeerHasLeft(); }
  bool is_json() const { return content_type_.ends_with("json"); }

  absl::Status ReadFirst(Message& request) {
    const std::string_view encoding =
        exchange_.header(route_.streams ? "Connect-Content-Encoding" : "Content-Encoding");
    if (!encoding.empty() && encoding != "identity") return Malformed("send the request without compression");
    if (const std::string timeout(exchange_.header("Connect-Timeout-Ms")); !timeout.empty()) {
      uint64_t milliseconds = 0;
      if (timeout.size() > 10 || !absl::SimpleAtoi(timeout, &milliseconds)) {
        return Malformed("Connect-Timeout-Ms must be a whole number of up to ten digits");
      }
      deadline_ = std::chrono::system_clock::now() + std::chrono::milliseconds(milliseconds);
    }
    FORGE_ASSIGN_OR_RETURN(body_, exchange_.ReadBody());
    unread_ = body_;
    return route_.streams ? Take(request) : Decode(std::exchange(unread_, {}), request);
  }

  absl::Status Take(Message& request) {
    size_t size = 0;
    for (size_t i = 1; i < std::min(kPrefixBytes, unread_.size()); ++i)
      size = size << 8 | static_cast<uint8_t>(unread_[i]);
    if (unread_.size() < kPrefixBytes + size || unread_[0] != 0) {
      return Malformed("each message of a stream follows a zero byte, and its length in four bytes, highest first");
    }
    const std::string_view bytes = unread_.substr(kPrefixBytes, size);
    unread_.remove_prefix(kPrefixBytes + size);
    return Decode(bytes, request);
  }

  absl::Status Decode(std::string_view bytes, Message& request) const {
    request.Clear();
    if (!is_json()) {
      return request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))
                 ? absl::OkStatus()
                 : Malformed("the request is not valid Protobuf");
    }
    if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
    if (Trim(bytes).empty()) return absl::OkStatus();
    const auto parsed = proto_json::JsonStringToMessage({bytes.data(), bytes.size()}, &request);
    if (parsed.ok()) return absl::OkStatus();
    return Malformed(fmt::format("the JSON does not fit {}: {}", std::string(request.GetDescriptor()->name()),
                                 std::string(parsed.message())));
  }

  std::string Encode(const Message& response) const {
    if (!is_json()) return response.SerializeAsString();
    proto_json::JsonPrintOptions options = FullJson();
    options.preserve_proto_field_names = false;
    std::string text;
    if (!proto_json::MessageToJsonString(response, &text, options).ok())
      throw std::logic_error("a reply is not printable");
    return text;
  }

  // A unary reply is kept until the call has given up its place at the gate.
  bool Send(const Message& response) {
    if (route_.streams) return SendEnvelope(Enveloped(Encode(response)));
    body_ = Encode(response);
    return true;
  }

  bool SendEnvelope(const std::string& envelope) {
    if (!std::exchange(begun_, true)) exchange_.BeginStream(HeadFor(content_type_));
    return exchange_.Send(envelope);
  }

  void Finish(const absl::Status& status) {
    if (!route_.streams)
      return status.ok() ? exchange_.Respond(HeadFor(content_type_), body_) : Refuse(exchange_, status);
    json ending = json::object();
    if (!status.ok()) {
      ending["error"] = ErrorOf(status);
      for (const auto& [name, value] : MetadataOf(status)) ending["metadata"][name].push_back(value);
    }
    SendEnvelope(Enveloped(Dump(ending), kEndOfStream));
    exchange_.EndStream();
  }

  const Route& route_;
  Exchange& exchange_;
  const std::string content_type_;
  std::chrono::system_clock::time_point deadline_ = std::chrono::system_clock::time_point::max();
  std::string body_;  // The request's, and then a unary reply's.
  std::string_view unread_;
  bool begun_ = false;
};

}  // namespace

void ServeCall(const Route& route, session::Engine& engine, gate::Gate& gate, Exchange& exchange) {
  if (exchange.method() != "POST") return Refuse(exchange, Malformed("a call is made with POST"), 405);
  const std::string_view given = exchange.header("Content-Type");
  std::string type = absl::AsciiStrToLower(std::string(Trim(given.substr(0, given.find(';')))));
  const std::string family = route.streams ? "application/connect+" : "application/";
  // No form on another site can send these types.
  if (type != family + "json" && type != family + "proto") {
    return Refuse(exchange, Malformed(fmt::format("this method takes Content-Type: {}json", family)), 415);
  }
  ConnectCall(route, exchange, std::move(type)).Serve(engine, gate);
}

void Refuse(Exchange& exchange, const absl::Status& failure, unsigned status) {
  Head head = HeadFor("application/json");
  head.status = status != 0 ? status : CodeOf(failure).status;
  std::ranges::move(MetadataOf(failure), std::back_inserter(head.headers));
  exchange.Respond(head, Dump(ErrorOf(failure)));
}

}  // namespace forge::http
