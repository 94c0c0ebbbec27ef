#include "server/write/validate.h"

#include <fmt/format.h>

#include <cmath>

#include "server/api/errors.h"
#include "server/base/text.h"

namespace forge::session {
namespace {

absl::Status CheckString(const Limits& limits, Limit limit, std::string_view text, std::string_view field,
                         Presence presence) {
  FORGE_RETURN_IF_ERROR(CheckLimit(limits, limit, text.size(), field));
  if (!IsUtf8(text)) return InvalidField(field, "is not valid UTF-8");
  if (presence == Presence::kRequired && IsBlank(text)) return InvalidField(field, "is required");
  return absl::OkStatus();
}

absl::Status CheckId(const Limits& limits, std::string_view id, std::string_view field, Presence presence) {
  FORGE_RETURN_IF_ERROR(CheckName(limits, id, field, presence));
  if (HasWhitespace(id)) return InvalidField(field, fmt::format("{} may not hold a space", Quote(id)));
  return absl::OkStatus();
}

absl::Status CheckRun(const Limits& limits, const v1::Run& run) {
  if (run.command().empty()) return InvalidField("source.run.command", "is required");
  if (!std::isfinite(run.seconds()) || run.seconds() < 0)
    return InvalidField("source.run.seconds", "must be 0 or more");
  if (run.has_work_tree()) {
    FORGE_RETURN_IF_ERROR(CheckText(limits, run.work_tree().root(), "source.run.work_tree.root", Presence::kRequired));
    FORGE_RETURN_IF_ERROR(
        CheckName(limits, run.work_tree().fingerprint(), "source.run.work_tree.fingerprint", Presence::kRequired));
  }
  for (const std::string* name : {&run.fingerprint_after(), &run.tests().runner()}) {
    FORGE_RETURN_IF_ERROR(CheckName(limits, *name, "source.run", Presence::kOptional));
  }
  for (const std::string& word : run.command()) {
    FORGE_RETURN_IF_ERROR(CheckText(limits, word, "source.run.command", Presence::kOptional));
  }
  return absl::OkStatus();
}

absl::Status CheckSource(const Limits& limits, const v1::Source& source) {
  if (source.has_run()) FORGE_RETURN_IF_ERROR(CheckRun(limits, source.run()));
  for (const std::string* text :
       {&source.measurement().tool(), &source.measurement().raw_value(), &source.execution().function(),
        &source.execution().result(), &source.deduction().rule(), &source.documentation().citation(),
        &source.assumed().reason(), &source.run().folder(), &source.run().output()}) {
    FORGE_RETURN_IF_ERROR(CheckText(limits, *text, "source", Presence::kOptional));
  }
  const auto& premises = source.deduction().from();
  FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::edges_per_belief, premises.size(), "source.deduction.from"));
  for (const std::string& id : premises) {
    FORGE_RETURN_IF_ERROR(CheckId(limits, id, "source.deduction.from", Presence::kRequired));
  }
  return absl::OkStatus();
}

absl::Status CheckKind(const v1::NewBelief& belief) {
  if (belief.kind() == v1::BELIEF_KIND_UNSPECIFIED || !v1::BeliefKind_IsValid(belief.kind())) {
    return InvalidField("kind", "must be observation, inference, assumption, hypothesis, action or expectation");
  }
  if (belief.kind() != v1::BELIEF_KIND_ACTION) {
    if (belief.read_only()) return InvalidField("read_only", "is for actions only");
    if (!belief.affects().empty()) return InvalidField("affects", "is for actions only");
    if (!belief.reverts().empty()) return InvalidField("reverts", "is for actions only");
  }
  if (belief.read_only() && !belief.reverts().empty()) return InvalidField("reverts", "is not for a read-only action");
  if (belief.kind() != v1::BELIEF_KIND_OBSERVATION && belief.sample())
    return InvalidField("sample", "is for observations only");
  if (belief.kind() != v1::BELIEF_KIND_OBSERVATION && belief.source().has_run())
    return InvalidField("source.run", "is for observations only");
  if (belief.kind() != v1::BELIEF_KIND_OBSERVATION && belief.has_observed_at_revision()) {
    return InvalidField("observed_at_revision", "is for observations only");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckName(const Limits& limits, std::string_view name, std::string_view field, Presence presence) {
  FORGE_RETURN_IF_ERROR(CheckString(limits, &Limits::name_bytes, name, field, presence));
  if (HasControlCharacter(name)) return InvalidField(field, "may not hold a line break or other control character");
  return absl::OkStatus();
}

absl::Status CheckText(const Limits& limits, std::string_view text, std::string_view field, Presence presence) {
  return CheckString(limits, &Limits::field_bytes, text, field, presence);
}

absl::Status CheckFraction(double value, std::string_view field) {
  if (value >= 0 && value <= 1) return absl::OkStatus();
  return InvalidField(field, fmt::format("must be a number from 0 to 1, not {}", value));
}

absl::Status CheckOptions(const Limits& limits, const v1::WriteOptions& options) {
  FORGE_RETURN_IF_ERROR(CheckName(limits, options.author(), "author", Presence::kOptional));
  return CheckName(limits, options.request_id(), "request_id", Presence::kOptional);
}

absl::Status CheckDependency(const Limits& limits, const v1::Dependency& edge) {
  FORGE_RETURN_IF_ERROR(CheckId(limits, edge.id(), "depends_on.id", Presence::kRequired));
  if (!v1::DependencyType_IsValid(edge.type())) {
    return InvalidField("depends_on.type",
                        "must be implication, causal, evidential, derivation, assumption or measurement_basis");
  }
  const bool strength_in_range = edge.strength() > 0 && edge.strength() <= 1;
  if (edge.has_strength() && !strength_in_range) {
    return InvalidField("depends_on.strength", fmt::format("must be above 0 and at most 1, not {}", edge.strength()));
  }
  FORGE_RETURN_IF_ERROR(CheckText(limits, edge.reason(), "depends_on.reason", Presence::kOptional));
  return CheckName(limits, edge.label(), "depends_on.label", Presence::kOptional);
}

absl::Status CheckIds(const Limits& limits, const google::protobuf::RepeatedPtrField<std::string>& ids,
                      std::string_view field) {
  FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::evidence_per_belief, ids.size(), field));
  for (const std::string& id : ids) FORGE_RETURN_IF_ERROR(CheckId(limits, id, field, Presence::kRequired));
  return absl::OkStatus();
}

absl::Status CheckTexts(const Limits& limits, const google::protobuf::RepeatedPtrField<std::string>& texts,
                        std::string_view field) {
  FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::claims_per_belief, texts.size(), field));
  size_t bytes = 0;
  for (const std::string& text : texts) {
    FORGE_RETURN_IF_ERROR(CheckText(limits, text, field, Presence::kOptional));
    if (IsBlank(text)) return InvalidField(field, "may not hold an empty entry");
    bytes += text.size();
  }
  return CheckLimit(limits, &Limits::belief_bytes, bytes, field);
}

absl::Status CheckNewBelief(const Limits& limits, const v1::NewBelief& belief) {
  FORGE_RETURN_IF_ERROR(CheckId(limits, belief.id(), "id", Presence::kOptional));
  FORGE_RETURN_IF_ERROR(
      CheckString(limits, &Limits::statement_bytes, belief.statement(), "statement", Presence::kRequired));
  FORGE_RETURN_IF_ERROR(CheckKind(belief));
  FORGE_RETURN_IF_ERROR(CheckFraction(belief.confidence(), "confidence"));
  if (belief.has_source()) FORGE_RETURN_IF_ERROR(CheckSource(limits, belief.source()));
  FORGE_RETURN_IF_ERROR(CheckTexts(limits, belief.claims(), "claims"));
  FORGE_RETURN_IF_ERROR(CheckTexts(limits, belief.affects(), "affects"));
  FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::edges_per_belief, belief.depends_on_size(), "depends_on"));
  for (const v1::Dependency& edge : belief.depends_on()) FORGE_RETURN_IF_ERROR(CheckDependency(limits, edge));
  FORGE_RETURN_IF_ERROR(CheckIds(limits, belief.refutes(), "refutes"));
  FORGE_RETURN_IF_ERROR(CheckIds(limits, belief.confirms(), "confirms"));
  FORGE_RETURN_IF_ERROR(CheckIds(limits, belief.reverts(), "reverts"));
  FORGE_RETURN_IF_ERROR(CheckName(limits, belief.author(), "author", Presence::kOptional));
  return CheckLimit(limits, &Limits::belief_bytes, belief.ByteSizeLong());
}

}  // namespace forge::session
