#include "client/cli/context.h"

#include <unistd.h>

#include <cstdlib>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/files.h"
#include "client/cli/views.h"
#include "client/defaults.h"
#include "client/input/fields.h"

namespace forge::cli {
namespace {

using google::protobuf::Message;

absl::Status About(const std::string& name, const absl::Status& problem) {
  return absl::InvalidArgumentError(name + " " + std::string(problem.message()));
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string ValueOf(const Arguments& arguments, std::string_view name, const std::string& otherwise) {
  const auto found = arguments.find(name);
  return found == arguments.end() ? otherwise : found->second.values.back();
}

absl::Status SetPath(Message& request, std::string_view path, std::string_view value) {
  if (const size_t equals = path.find('='); equals != std::string_view::npos) {
    value = path.substr(equals + 1);
    path = path.substr(0, equals);
  }
  const std::vector<std::string> names = absl::StrSplit(std::string(path), '.');
  Message* message = &request;
  for (size_t i = 0; i + 1 < names.size(); ++i) {
    const auto inner = input::EnterField(*message, *message->GetDescriptor()->FindFieldByName(names[i]));
    if (!inner.ok()) return inner.status();
    message = *inner;
  }
  return input::SetField(*message, *message->GetDescriptor()->FindFieldByName(names.back()), value);
}

absl::Status ReadSeconds(const Arguments& arguments, const std::string& name, std::chrono::milliseconds& duration) {
  if (!arguments.contains(name)) return absl::OkStatus();
  const std::string text = ValueOf(arguments, name, "");
  double seconds = 0;
  if (!absl::SimpleAtod(text, &seconds) || !(seconds >= 0 && seconds <= 1e6)) {
    return absl::InvalidArgumentError(name + " must be a number of seconds, not " + input::Quote(text));
  }
  duration = std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000));
  return absl::OkStatus();
}

absl::Status ReadCredentials(const Arguments& arguments, client::Options& options) {
  client::TlsOptions tls;
  std::string token = Variable("FORGE_TOKEN");
  const std::tuple<const char*, const char*, std::string*> files[] = {
      {"--tls-ca", "FORGE_TLS_CA", &tls.authorities},
      {"--tls-cert", "FORGE_TLS_CERT", &tls.certificate},
      {"--tls-key", "FORGE_TLS_KEY", &tls.key},
      {"--token-file", "FORGE_TOKEN_FILE", &token},
  };
  bool use_tls = arguments.contains("--tls") || Variable("FORGE_TLS") == "1";
  for (const auto& [name, variable, content] : files) {
    const std::string path = ValueOf(arguments, name, Variable(variable));
    if (path.empty()) continue;
    auto bytes = ReadFile(path);
    if (!bytes.ok()) return bytes.status();
    *content = *std::move(bytes);
    if (content == &token) continue;
    if (content->find("-----BEGIN ") == std::string::npos)
      return absl::InvalidArgumentError(path + " is not a PEM file");
    use_tls = true;
  }
  if (use_tls) options.tls = tls;
  options.token = std::string(absl::StripAsciiWhitespace(absl::StripPrefix(token, "\uFEFF")));
  options.allow_plaintext_token = arguments.contains("--allow-plaintext-token");
  return absl::OkStatus();
}

absl::StatusOr<bool> WantsColor(const std::string& when, int stream) {
  if (when == "auto") return isatty(stream) && Variable("NO_COLOR").empty() && Variable("TERM") != "dumb";
  if (when == "always" || when == "never") return when == "always";
  return absl::InvalidArgumentError("--color must be auto, always or never, not " + input::Quote(when));
}

}  // namespace

Context::Context(Arguments arguments, bool color) : arguments_(std::move(arguments)), screen_(stdout, color) {}

absl::StatusOr<Context> Context::Create(Arguments arguments) {
  // An empty value is most often a shell variable that was never set. Taken as absent, it could hit the wrong session.
  for (const auto& [name, argument] : arguments) {
    const bool may_be_empty = name == "--reason" || name == "--label" || name == "--page-token" || name == "COMMAND";
    for (const std::string& value : argument.values) {
      if (value.empty() && !may_be_empty) return absl::InvalidArgumentError(name + " is empty");
    }
  }
  const auto color = WantsColor(ValueOf(arguments, "--color", "auto"), STDOUT_FILENO);
  if (!color.ok()) return color.status();

  Context context(std::move(arguments), *color);
  if (context.Has("--limit")) {
    const auto limit = input::ParseCount(context.Value("--limit"), std::numeric_limits<uint32_t>::max());
    if (!limit.ok()) return About("--limit", limit.status());
    context.limit_ = *limit;
  }
  if (context.Has("--fail-on")) {
    const auto severity = input::ParseEnum(*v1::Severity_descriptor(), context.Value("--fail-on"));
    if (!severity.ok()) return About("--fail-on", severity.status());
    context.fail_on_ = static_cast<v1::Severity>(*severity);
  }
  return context;
}

absl::Status Context::Connect(std::chrono::milliseconds timeout) {
  // gRPC would log what our one line of error says better. GRPC_VERBOSITY still brings that back.
  setenv("GRPC_VERBOSITY", "NONE", /*overwrite=*/0);
  client::Options options{.address = Value("--server", Variable("FORGE_SERVER")),
                          .session = NamedSession(),
                          .author = Value("--author", Variable("FORGE_AUTHOR")),
                          .timeout = timeout,
                          .wait_for_daemon = Has("--wait")};
  if (options.author.empty()) options.author = client::LoginName();
  const auto revision = input::ParseCount(Value("--at-revision", "0"), std::numeric_limits<uint64_t>::max());
  if (!revision.ok()) return About("--at-revision", revision.status());
  options.at_revision = *revision;
  absl::Status status = ReadCredentials(arguments_, options);
  status.Update(ReadSeconds(arguments_, "--wait", options.retry_for));
  status.Update(ReadSeconds(arguments_, "--timeout", options.timeout));
  if (!status.ok()) return status;
  client_ = client::Client::Create(std::move(options));
  return client_.status();
}

std::string Context::NamedSession() const { return Value("--session", Variable("FORGE_SESSION")); }

Screen Context::ErrorScreen() const { return {stderr, *WantsColor(Value("--color", "auto"), STDERR_FILENO)}; }

std::vector<std::string> Context::Values(std::string_view name) const {
  const auto found = arguments_.find(name);
  return found == arguments_.end() ? std::vector<std::string>() : found->second.values;
}

std::string Context::Value(std::string_view name, const std::string& otherwise) const {
  return ValueOf(arguments_, name, otherwise);
}

absl::Status Context::Fill(Message& request) const {
  for (const auto& [name, argument] : arguments_) {
    if (argument.field.empty()) continue;
    for (const std::string& value : argument.values) {
      if (absl::Status status = SetPath(request, argument.field, value); !status.ok()) return About(name, status);
    }
  }
  return absl::OkStatus();
}

void Context::Judge(const google::protobuf::RepeatedPtrField<v1::Contradiction>& contradictions) {
  for (const v1::Contradiction& contradiction : contradictions) {
    if (fail_on_ && !IsClosed(contradiction) && contradiction.severity() >= *fail_on_) alarmed_ = true;
  }
}

}  // namespace forge::cli
