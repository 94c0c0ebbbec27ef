#include "client/input/belief_file.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <istream>
#include <limits>
#include <nlohmann/json.hpp>
#include <streambuf>

#include "absl/strings/ascii.h"
#include "client/input/fields.h"

namespace forge::input {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Json = nlohmann::json;

// A position in the file, which the JSON parser moves too.
class Cursor : public std::streambuf {
 public:
  explicit Cursor(std::string_view text) : counted_(text.data()) {
    char* begin = const_cast<char*>(text.data());  // A streambuf that is only read leaves it alone.
    setg(begin, begin, begin + text.size());
  }

  bool AtEnd() {
    while (gptr() < egptr() && absl::ascii_isspace(*gptr())) gbump(1);
    return gptr() == egptr();
  }

  bool Sees(std::string_view text) { return !AtEnd() && Rest().starts_with(text); }

  bool Take(std::string_view text) {
    const bool seen = Sees(text);
    if (seen) gbump(text.size());
    return seen;
  }

  std::string_view RestOfLine() const { return Rest().substr(0, Rest().find_first_of("\r\n")); }

  // Passes over a comment, or over the fence that a model puts around its answer.
  bool SkipRemark() { return (Sees("#") || Sees("//") || Sees("```")) && Take(RestOfLine()); }

  // The line of the last character taken.
  size_t Line() {
    for (; counted_ + 1 < gptr(); ++counted_) line_ += *counted_ == '\n' || (*counted_ == '\r' && counted_[1] != '\n');
    return line_;
  }

  // The line of the next character.
  size_t NextLine() {
    if (gptr() == egptr()) return Line();
    gbump(1);
    const size_t line = Line();
    gbump(-1);
    return line;
  }

 private:
  std::string_view Rest() const { return {gptr(), egptr()}; }

  const char* counted_;
  size_t line_ = 1;
};

// Fills one belief from the parser's events. No tree is built, so a mistake is found on its own line, and no depth of
// nesting is followed beyond the message's own.
class BeliefBuilder final : public nlohmann::json_sax<Json> {
 public:
  BeliefBuilder(Cursor& cursor, Entry& entry) : cursor_(cursor), entry_(entry) {}

  const absl::Status& status() const { return status_; }

  bool null() override { return !frames_.back().in_list || Fail("cannot hold null"); }
  bool number_integer(int64_t value) override { return Scalar(std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return Scalar(std::to_string(value)); }
  bool number_float(double, const std::string& text) override { return Scalar(text); }
  bool string(std::string& text) override { return Scalar(text); }
  bool binary(Json::binary_t&) override { return Fail("cannot be binary"); }

  bool boolean(bool value) override {
    if (frames_.back().field->type() != FieldDescriptor::TYPE_BOOL) return Fail("cannot be true or false");
    return Scalar(value ? "true" : "false");
  }

  bool start_object(size_t) override {
    const absl::StatusOr<Message*> message =
        frames_.empty() ? &entry_.belief : EnterField(*frames_.back().message, *frames_.back().field);
    if (message.ok()) frames_.push_back({.message = *message});
    return Check(message.status());
  }

  bool key(std::string& name) override {
    Frame& frame = frames_.back();
    const auto& type = *frame.message->GetDescriptor();
    for (int i = 0; i < type.field_count(); ++i) {
      frame.field = type.field(i);
      if (!SameName(name, frame.field->name())) continue;
      if (frame.given & (1U << i)) return Fail("is given twice");
      frame.given |= 1U << i;
      return true;
    }
    if (name == "forge_export") return Stop("this is the export of a whole session; load it with `session import`");
    std::string known;
    for (int i = 0; i < type.field_count(); ++i) known += (i == 0 ? "" : ", ") + std::string(type.field(i)->name());
    frames_.pop_back();
    return Stop((frames_.empty() ? "a belief" : Path()) + " has no field " + Quote(name) + "; it takes " + known);
  }

  bool end_object() override {
    const auto* dependency = dynamic_cast<const v1::Dependency*>(frames_.back().message);
    frames_.pop_back();
    return dependency == nullptr || !dependency->id().empty() || Fail("needs an id");
  }

  bool start_array(size_t) override {
    Frame& frame = frames_.back();
    if (!frame.field->is_repeated()) return Fail("cannot be a list");
    return !std::exchange(frame.in_list, true) || Fail("cannot hold a list");
  }

  bool end_array() override {
    frames_.back().in_list = false;
    return true;
  }

  bool parse_error(size_t, const std::string&, const nlohmann::detail::exception& error) override {
    // The library's text runs "... while parsing value - CAUSE; last read: TOKEN", and counts lines from the belief.
    std::string cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    if (const size_t dash = cause.find(" - "); dash != std::string::npos) cause.erase(0, dash + 3);
    std::string place = frames_.empty() || frames_.back().field == nullptr ? "" : " at or after " + Path();
    if (cursor_.Line() != entry_.line) place += " in the belief that begins on line " + std::to_string(entry_.line);
    return Stop("not valid JSON" + place + " (" + cause.substr(0, 200) + ")");
  }

 private:
  struct Frame {
    Message* message = nullptr;
    const FieldDescriptor* field = nullptr;  // Of the last key.
    uint32_t given = 0;                      // One bit for each field.
    bool in_list = false;
  };

  bool Scalar(std::string_view text) {
    const Frame& frame = frames_.back();
    if (frame.field->message_type() != v1::Dependency::descriptor()) {
      return Check(SetField(*frame.message, *frame.field, text));
    }
    entry_.belief.add_depends_on()->set_id(std::string(text));
    return !text.empty() || Fail("needs an id");
  }

  std::string Path() const {
    std::string path;
    for (const Frame& frame : frames_) path += (path.empty() ? "" : ".") + std::string(frame.field->name());
    return path;
  }

  bool Check(const absl::Status& status) { return status.ok() || Fail(std::string(status.message())); }
  bool Fail(const std::string& problem) { return Stop(Path() + " " + problem); }
  bool Stop(const std::string& problem) {
    status_ = ErrorAtLine(cursor_.Line(), problem);
    return false;
  }

  Cursor& cursor_;
  Entry& entry_;
  std::vector<Frame> frames_;
  absl::Status status_;
};

absl::Status ReadBelief(Cursor& cursor, Entry& entry) {
  const bool object = cursor.Sees("{");
  entry.line = cursor.NextLine();
  if (!object) {
    return ErrorAtLine(entry.line, R"(expected a belief such as {"kind": "observation", "statement": "..."}, not )" +
                                       Quote(cursor.RestOfLine()));
  }
  BeliefBuilder builder(cursor, entry);
  std::istream stream(&cursor);
  if (!Json::sax_parse(stream, &builder, Json::input_format_t::json, /*strict=*/false)) return builder.status();
  if (absl::StripAsciiWhitespace(entry.belief.statement()).empty())
    return ErrorAtLine(entry.line, "statement is missing");
  if (entry.belief.kind() == v1::BELIEF_KIND_UNSPECIFIED) {
    return ErrorAtLine(entry.line, "kind is missing; it is " + Choices(*v1::BeliefKind_descriptor()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Entry>> ParseUtf8(std::string_view text) {
  Cursor cursor(text);
  std::vector<Entry> entries;
  bool in_array = false;
  while (!cursor.AtEnd()) {
    // Files that were joined have a byte-order mark, or an array, for each part.
    if (cursor.Take("\uFEFF") || cursor.SkipRemark()) continue;
    if (cursor.Take(in_array ? "]" : "[")) {
      in_array = !in_array;
      continue;
    }
    if (absl::Status status = ReadBelief(cursor, entries.emplace_back()); !status.ok()) return status;
    cursor.Take(",");
  }
  if (in_array) return ErrorAtLine(cursor.Line(), "the array is never closed; the file may have been cut short");
  return entries;
}

}  // namespace

absl::Status ErrorAtLine(size_t line, const std::string& problem) {
  return absl::InvalidArgumentError("line " + std::to_string(line) + ": " + problem);
}

absl::StatusOr<std::vector<Entry>> ParseBeliefFile(std::string_view bytes) {
  if (bytes.size() > std::numeric_limits<int32_t>::max()) return ErrorAtLine(1, "the file is over 2 GiB; split it");
  UErrorCode error = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), bytes.size(), nullptr, &error);
  if (encoding == nullptr || std::string_view(encoding) == "UTF-8") return ParseUtf8(bytes);
  std::string text;
  return ParseUtf8(icu::UnicodeString(bytes.data(), bytes.size(), encoding).toUTF8String(text));
}

}  // namespace forge::input
