// `import`. A file that fits one commit is all or nothing. A larger one is first rehearsed against the daemon, batch by
// batch, and its commits take request ids from its content, so that a second run passes over what the first stored.
#include <unordered_set>

#include "absl/strings/str_format.h"
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/cli/parameters.h"
#include "client/cli/progress.h"
#include "client/cli/views.h"
#include "client/input/import_plan.h"

namespace forge::cli {
namespace {

using input::Batch;
using input::Entry;

// As many as one reply would hold.
constexpr int kMostListed = 20;

absl::Status Reword(const absl::Status& failure, const std::string& message) {
  return client::WithDetails({failure.code(), message}, client::DetailsOf(failure));
}

template <typename Item>
void Append(Repeated<Item>& list, const Repeated<Item>& more) {
  for (int i = 0; i < more.size() && list.size() < kMostListed; ++i) *list.Add() = more[i];
}

void Accumulate(v1::Outcome& sum, const v1::Outcome& part) {
  auto& opened = *sum.mutable_opened();
  opened.MergeFrom(part.opened());
  std::sort(opened.pointer_begin(), opened.pointer_end(), [](const auto* a, const auto* b) {
    return std::pair(a->severity(), a->revision()) > std::pair(b->severity(), b->revision());
  });
  while (opened.size() > kMostListed) opened.RemoveLast();
  Append(*sum.mutable_closed(), part.closed());
  Append(*sum.mutable_confidence_changes(), part.confidence_changes());
  Append(*sum.mutable_settled(), part.settled());
  Append(*sum.mutable_advice(), part.advice());
  sum.set_total_settled(sum.total_settled() + part.total_settled());
  sum.set_total_opened(sum.total_opened() + part.total_opened());
  sum.set_total_closed(sum.total_closed() + part.total_closed());
  sum.set_total_confidence_changes(sum.total_confidence_changes() + part.total_confidence_changes());
  sum.set_changed(sum.changed() || part.changed());
}

class Importer {
 public:
  // `common` has all that the requests share.
  Importer(const client::Client& client, const v1::AddBeliefsRequest& common, const std::vector<Entry>& entries,
           const std::vector<Batch>& batches)
      : client_(client), common_(common), entries_(entries), batches_(batches) {}

  // Its reply is as if the file had been one batch.
  absl::StatusOr<v1::AddBeliefsResponse> Run() {
    if (batches_.size() == 1) {
      const Progress progress("Importing");
      return Send(WithBatch(common_, batches_.front()), batches_.front());
    }
    if (common_.has_options()) {
      return absl::InvalidArgumentError("it takes several commits, so it takes no request id or revision");
    }
    if (absl::Status status = Survey(); !status.ok()) return status;
    if (absl::Status status = Rehearse(); !status.ok()) return status;
    if (common_.validate_only()) return rehearsal_;
    return Commit();
  }

 private:
  // Puts the batch after any beliefs that `request` has.
  v1::AddBeliefsRequest WithBatch(v1::AddBeliefsRequest request, const Batch& batch) const {
    for (const size_t i : batch.entries) *request.add_beliefs() = entries_[i].belief;
    return request;
  }

  // Turns the daemon's count of items into the file's lines.
  absl::StatusOr<v1::AddBeliefsResponse> Send(v1::AddBeliefsRequest request, const Batch& batch) const {
    const size_t items = request.beliefs_size();
    const size_t stand_ins = items - batch.entries.size();
    auto reply = client_.Call(std::move(request));
    const size_t item = client::DetailsOf(reply.status()).item;
    if (reply.ok() || item <= stand_ins || item > items) return reply;
    std::string problem(reply.status().message());
    if (const std::string prefix = absl::StrFormat("item %d: ", item); problem.starts_with(prefix)) {
      problem.erase(0, prefix.size());
    }
    const std::string field = client::DetailsOf(reply.status()).field;
    if (problem.find(field) == std::string::npos) problem = field + ": " + problem;
    return Reword(reply.status(),
                  absl::StrFormat("line %d: %s", entries_[batch.entries[item - stand_ins - 1]].line, problem));
  }

  // Learns what the session holds already.
  absl::Status Survey() {
    const Progress progress("Reading the session");
    v1::ListBeliefsRequest request;
    request.set_page_size(1000);
    do {
      const auto page = client_.Call(request);
      if (client::DetailsOf(page.status()).reason == v1::ERROR_REASON_SESSION_NOT_FOUND) break;
      if (!page.ok()) return page.status();
      for (const v1::Belief& belief : page->beliefs()) stored_ids_.insert(belief.id());
      rehearsal_.set_revision(page->revision());
      request.set_page_token(page->next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  // The daemon checks each batch, after stand-ins for what it names and earlier batches are yet to store.
  absl::Status Rehearse() {
    Progress progress("Checking ", entries_.size());
    for (const Batch& batch : batches_) {
      v1::AddBeliefsRequest request = common_;
      request.set_validate_only(true);
      request.set_omit_results(true);
      for (const size_t i : batch.named_earlier) {
        const v1::NewBelief& named = entries_[i].belief;
        if (stored_ids_.contains(named.id())) continue;
        v1::NewBelief& stand_in = *request.add_beliefs();
        stand_in.set_id(named.id());
        stand_in.set_kind(named.kind());
        stand_in.set_statement("stand-in");
      }
      if (const auto reply = Send(WithBatch(std::move(request), batch), batch); !reply.ok()) return reply.status();
      progress.Advance(batch.entries.size());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<v1::AddBeliefsResponse> Commit() const {
    Progress progress("Importing", entries_.size());
    v1::AddBeliefsResponse sum = rehearsal_;
    for (size_t i = 0; i < entries_.size(); ++i) sum.add_belief_ids();
    // Each id covers all that came before, so that equal batches of one file do not pass for retries.
    size_t digest = std::hash<std::string>()(client_.options().author);
    for (const Batch& batch : batches_) {
      v1::AddBeliefsRequest request = WithBatch(common_, batch);
      request.set_omit_results(true);
      digest = std::hash<std::string>()(std::to_string(digest) + request.SerializeAsString());
      request.mutable_options()->set_request_id(absl::StrFormat("import-%016x", digest));
      const auto reply = Send(std::move(request), batch);
      if (!reply.ok()) {
        client::ErrorDetails details = client::DetailsOf(reply.status());
        details.unsettled_request_id.clear();
        const std::string message =
            absl::StrFormat("%s; %d of %d commits are stored, and the same import again goes on from there",
                            reply.status().message(), &batch - batches_.data(), batches_.size());
        return client::WithDetails({reply.status().code(), message}, details);
      }
      for (int i = 0; i < reply->belief_ids_size(); ++i) sum.set_belief_ids(batch.entries[i], reply->belief_ids(i));
      if (reply->revision() > rehearsal_.revision()) {
        sum.set_revision(reply->revision());
        sum.set_total_added(sum.total_added() + reply->total_added());
        Accumulate(*sum.mutable_outcome(), reply->outcome());
      }
      sum.mutable_outcome()->set_verdict(reply->outcome().verdict());
      sum.mutable_outcome()->set_verdict_reason(reply->outcome().verdict_reason());
      progress.Advance(batch.entries.size());
    }
    return sum;
  }

  const client::Client& client_;
  const v1::AddBeliefsRequest& common_;
  const std::vector<Entry>& entries_;
  const std::vector<Batch>& batches_;
  std::unordered_set<std::string> stored_ids_;
  v1::AddBeliefsResponse rehearsal_;  // Has the revision at which the import began.
};

void PrintDeadEnds(Screen& screen, const Repeated<v1::AddedBelief>& results) {
  std::vector<Row> rows;
  for (const v1::AddedBelief& result : results) {
    for (const v1::TestedBelief& dead_end : result.analysis().dead_ends()) {
      rows.push_back({{Id(result.belief().id())}, {{Style::kWarning, "repeats a dead end: "}, dead_end.text()}});
    }
  }
  const size_t total = rows.size();
  if (total > 0) screen.Heading("Dead ends");
  rows.resize(std::min<size_t>(total, kMostListed));
  screen.Table(rows, 2);
  PrintRest(screen, rows.size(), total);
}

void PrintImported(Screen& screen, const v1::AddBeliefsRequest& request, const v1::AddBeliefsResponse& reply) {
  if (request.validate_only()) {
    screen.Line({"The file is valid. Nothing was stored."});
    return;
  }
  const size_t known = reply.belief_ids_size() - reply.total_added();
  screen.Line({{Style::kStrong, "Imported "},
               Count(reply.total_added(), "belief"),
               " into ",
               Id(request.session()),
               known > 0 ? absl::StrFormat("; it had the other %d already", known) : ""});
  PrintDeadEnds(screen, reply.results());
  PrintOutcome(screen, reply.outcome());
}

absl::StatusOr<v1::AddBeliefsResponse> ImportBytes(const client::Client& client, const v1::AddBeliefsRequest& common,
                                                   std::string bytes) {
  std::optional<Progress> progress("Reading");
  const auto entries = input::ParseBeliefFile(std::exchange(bytes, ""));
  if (!entries.ok()) return entries.status();
  if (entries->empty()) return absl::InvalidArgumentError("it holds no beliefs");
  const auto batches = input::PlanImport(*entries);
  if (!batches.ok()) return batches.status();
  progress.reset();
  return Importer(client, common, *entries, *batches).Run();
}

absl::Status Import(Context& context, const v1::AddBeliefsRequest& request) {
  const std::string path = context.Value("FILE");
  auto bytes = ReadFile(path);
  if (!bytes.ok()) return bytes.status();
  const auto reply = ImportBytes(context.client(), request, *std::move(bytes));
  if (reply.ok()) return context.Show(request, reply, PrintImported);
  return Reword(reply.status(),
                absl::StrFormat("%s: %s", path == "-" ? "standard input" : path, reply.status().message()));
}

}  // namespace

std::vector<Command> ImportCommands() {
  return {
      {"import",
       "Add the beliefs in a file of JSON Lines, or in a JSON array",
       Parameters{{"FILE", "",
                   R"(Of objects like {"id": "b2", "kind": "inference", "statement": "...", "depends_on": ["b1"]}; )"
                   "- is standard input"},
                  {"--dry-run", "validate_only", "Only check the file"}} +
           FailOnParameter() + WriteParameters(),
       {"import beliefs.jsonl", "import beliefs.jsonl --dry-run"},
       Takes<v1::AddBeliefsRequest>(Import)},
  };
}

}  // namespace forge::cli
