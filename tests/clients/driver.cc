// Plays the client in scenarios.toml with the C++ library. That file describes the options, commands and answers.
#include <iostream>
#include <nlohmann/json.hpp>

#include "client/client.h"

namespace forge::client {
namespace {

Options OptionsFrom(const nlohmann::json& given) {
  const auto seconds = [&](const char* name) {
    return std::chrono::milliseconds(static_cast<int64_t>(given.at(name).get<double>() * 1000));
  };
  return {.address = given.at("server"),
          .author = given.at("author"),
          .tls = given.at("tls") ? std::optional(TlsOptions()) : std::nullopt,
          .timeout = seconds("timeout"),
          .retry_for = seconds("retry_for"),
          .wait_for_daemon = given.at("wait"),
          .daemon_program = given.at("daemon_program")};
}

absl::Status Watch(const Client& client, v1::WatchRequest request, const std::string& from) {
  request.set_from_revision(from.empty() ? 0 : std::stoull(from));
  bool begun = false;
  return client.Watch(request, [&](const v1::WatchResponse& commit) {
    if (!std::exchange(begun, true)) std::cout << "watching\n";
    if (commit.started()) return true;
    const v1::Event& first = commit.events(0);
    std::cout << "commit " << commit.session().revision() << " of " << commit.events_size() << ": "
              << (first.statement().empty() ? first.summary() : first.statement()) << "\n";
    return true;
  });
}

absl::Status Obey(const Client& client, const std::string& line, const std::string& request_id) {
  const std::string verb = line.substr(0, line.find(' '));
  const std::string argument = line.substr(std::min(line.size(), verb.size() + 1));
  if (verb == "add") {
    v1::AddBeliefRequest request;
    request.mutable_options()->set_request_id(request_id);
    request.mutable_belief()->set_kind(v1::BELIEF_KIND_ACTION);
    request.mutable_belief()->set_statement(argument);
    return client.Call(request).status();
  }
  if (verb == "delete") {
    v1::DeleteSessionRequest request;
    request.mutable_options()->set_request_id(request_id);
    return client.Call(request).status();
  }
  v1::WatchRequest request;
  request.set_all_sessions(verb == "watch-all");
  return Watch(client, request, argument);
}

void Play(const Options& options) {
  std::cout << std::unitbuf << "ready\n";
  absl::StatusOr<Client> client;
  std::string unsettled;
  for (std::string line; std::getline(std::cin, line);) {
    if (!client.ok()) client = Client::Create(options);
    const absl::Status status = client.ok() ? Obey(*client, line, unsettled) : client.status();
    unsettled = DetailsOf(status).unsettled_request_id;
    std::cout << absl::StatusCodeToString(status.code());
    if (!status.ok()) std::cout << (unsettled.empty() ? ": " : ", unsettled: ") << status.message();
    std::cout << "\n";
  }
}

}  // namespace
}  // namespace forge::client

int main(int argc, char** argv) {
  try {
    forge::client::Play(forge::client::OptionsFrom(nlohmann::json::parse(argc == 2 ? argv[1] : "")));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
