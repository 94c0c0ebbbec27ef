// Records an observation in the session "example", on your private daemon or on the one at ADDRESS.
//
//   add_belief STATEMENT [ADDRESS]
#include <forge/client/client.h>

#include <iostream>

int Fail(const absl::Status& failure) {
  std::cerr << failure.message() << "\n";
  return 1;
}

int main(int argc, char** argv) {
  if (argc < 2) return Fail(absl::InvalidArgumentError("usage: add_belief STATEMENT [ADDRESS]"));
  const auto client = forge::client::Client::Create({.address = argc > 2 ? argv[2] : "", .session = "example"});
  if (!client.ok()) return Fail(client.status());

  forge::v1::AddBeliefRequest request;
  request.mutable_belief()->set_kind(forge::v1::BELIEF_KIND_OBSERVATION);
  request.mutable_belief()->set_statement(argv[1]);
  const auto reply = client->Call(request);
  if (!reply.ok()) return Fail(reply.status());

  std::cout << "Recorded " << reply->belief().id() << "\n";
  for (const auto& contradiction : reply->outcome().opened()) {
    std::cout << contradiction.id() << ": " << contradiction.description() << "\n";
  }
}
