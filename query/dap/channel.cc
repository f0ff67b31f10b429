#include "query/dap/channel.h"

#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/escape.h"

namespace sensorium::dap {
namespace {

constexpr size_t kLargestMessage = 1 << 20;
constexpr size_t kLongestHeader = 256;
constexpr std::string_view kLengthHeader = "content-length:";

}  // namespace

// What is left of a bad message has no line end, so a header may come at the end of any amount.
std::optional<std::string> Channel::EndOfNextLine() {
  std::string line;
  for (int byte = std::getc(input_); byte != '\n'; byte = std::getc(input_)) {
    if (byte == EOF) return std::nullopt;
    if (line.size() == 2 * kLongestHeader) line.erase(0, kLongestHeader);
    line += absl::ascii_tolower(static_cast<unsigned char>(byte));
  }
  absl::StripAsciiWhitespace(&line);
  return line;
}

std::optional<absl::StatusOr<Json>> Channel::Receive() {
  std::string length;
  for (bool has_headers = false;;) {
    const std::optional<std::string> line = EndOfNextLine();
    if (!line) return std::nullopt;
    if (line->empty() && has_headers) break;
    has_headers = !line->empty();
    if (const size_t at = line->rfind(kLengthHeader); at != std::string::npos)
      length = line->substr(at + kLengthHeader.size());
  }
  size_t size = 0;
  if (!absl::SimpleAtoi(length, &size))
    return absl::InvalidArgumentError("a message needs a Content-Length header with its size");
  if (size > kLargestMessage) {
    return absl::InvalidArgumentError(
        absl::StrCat("a message of ", size, " bytes is over the limit of ", kLargestMessage));
  }
  std::string body(size, '\0');
  if (std::fread(body.data(), 1, size, input_) != size) return std::nullopt;
  Json message = Json::parse(body, nullptr, /*allow_exceptions=*/false);
  if (!message.is_object()) return absl::InvalidArgumentError("the message is no JSON object");
  return absl::StatusOr<Json>(absl::in_place, std::move(message));
}

void Channel::Respond(const Json& request, const absl::StatusOr<Json>& body) {
  const auto sequence = request.find("seq");
  const auto command = request.find("command");
  Json response = {
      {"type", "response"},
      {"request_seq", sequence != request.end() && sequence->is_number() ? *sequence : Json(0)},
      {"command", command != request.end() && command->is_string() ? *command : Json("")},
      {"success", body.ok()},
      {"body", body.ok() ? *body : Json::object()}};
  if (!body.ok()) response["message"] = text::Printable(std::string(body.status().message()));
  Send(std::move(response));
}

void Channel::SendEvent(const std::string& name, const Json& body) {
  Send({{"type", "event"}, {"event", name}, {"body", body}});
}

void Channel::Send(Json message) {
  message["seq"] = ++sent_;
  const std::string body = DumpJson(message);
  std::fprintf(output_, "Content-Length: %zu\r\n\r\n%s", body.size(), body.c_str());
  std::fflush(output_);
}

}  // namespace sensorium::dap
