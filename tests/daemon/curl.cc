#include "tests/daemon/curl.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace forge::testing {
namespace {

constexpr size_t kPrefixBytes = 5;

Flags CommandFor(const std::string& url, Flags flags) {
  flags.insert(flags.begin(), {"curl", "--silent", "--no-buffer", "--noproxy", "*", url});
  return flags;
}

Reply FailureOf(const Json& error, const std::string& reason) {
  return {absl::AsciiStrToUpper(error.at("code").get<std::string>()), error.at("message"), reason};
}

class HttpCall : public Stream {
 public:
  HttpCall(const Flags& command, const std::string& body, bool streams)
      : curl_(command, {.input = body}), streams_(streams) {}

  std::optional<Json> Read() override {
    std::optional<Json> message;
    const bool answered = Eventually([&] {
      const bool running = curl_.running();
      const std::string rest = curl_.out().substr(taken_);
      size_t size = 0;
      for (size_t i = 1; i < std::min(kPrefixBytes, rest.size()); ++i) size = size << 8 | static_cast<uint8_t>(rest[i]);
      if (rest.size() < kPrefixBytes + size) return !running;
      taken_ += kPrefixBytes + size;
      (rest[0] == 0 ? message : ending_) = Json::parse(rest.substr(kPrefixBytes, size));
      return true;
    });
    if (!answered) throw std::runtime_error("the stream fell silent");
    return message;
  }

  Reply Finish() override {
    Json body;
    while (const std::optional<Json> message = streams_ ? Read() : std::nullopt) body = *message;
    const ProcessResult result = curl_.Wait();
    if (result.exit_code != 0 || (streams_ && !ending_)) return {.code = "UNAVAILABLE"};
    if (streams_) {
      if (!ending_->contains("error")) return {.code = "OK", .body = body};
      return FailureOf(ending_->at("error"), ending_->at("metadata").at("forge-error-reason").at(0));
    }
    body = Json::parse(result.out);
    return result.err == "200 " ? Reply{.code = "OK", .body = body} : FailureOf(body, result.err.substr(4));
  }

 private:
  Process curl_;
  bool streams_;
  size_t taken_ = 0;
  std::optional<Json> ending_;
};

}  // namespace

std::string Enveloped(const std::string& message) {
  std::string envelope(1, '\0');
  for (const int shift : {24, 16, 8, 0}) envelope += static_cast<char>(message.size() >> shift);
  return envelope + message;
}

std::unique_ptr<Stream> OpenOverHttp(const std::string& origin, const std::string& method, const Json& request,
                                     Flags flags) {
  const std::vector<MethodInfo> methods = ApiMethods();
  const MethodInfo& info = methods.at(std::ranges::find(methods, method, &MethodInfo::name) - methods.begin());
  flags.insert(flags.end(),
               {"--header", info.streams ? "Content-Type: application/connect+json" : "Content-Type: application/json",
                "--data-binary", "@-", "--write-out", "%{stderr}%{http_code} %header{forge-error-reason}"});
  return std::make_unique<HttpCall>(CommandFor(origin + info.path, flags),
                                    info.streams ? Enveloped(request.dump()) : request.dump(), info.streams);
}

std::string Curl(const std::string& url, Flags flags, const std::string& input) {
  flags.emplace_back("--include");
  return RunProcess(CommandFor(url, flags), {.input = input}).out;
}

}  // namespace forge::testing
