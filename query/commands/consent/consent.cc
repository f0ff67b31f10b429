// A command of the MCP server's operator. No tool stands for it.

#include <optional>
#include <vector>

#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/governance/grants.h"

namespace sensorium::query {

struct ConsentAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::vector<governance::Grant> grants;
  std::optional<governance::Grant> revoked;
};

struct ConsentRequest {
  Signature Describe();
  absl::StatusOr<ConsentAnswer> Run(const trace::Store& store) const;

  std::string verb;
  std::optional<std::string> id;
};

namespace {

std::string GrantText(const governance::Grant& grant) {
  return absl::StrCat(grant.id, "  ", grant.is_prefix ? "prefix" : "exact ", "  ",
                      grant.granted_utc, "  in ", text::ShellWord(grant.directory), ": ",
                      text::ShellCommand(grant.command), grant.is_prefix ? " ..." : "");
}

}  // namespace

Signature ConsentRequest::Describe() {
  return {"consent",
          "List or revoke the commands that a person has allowed an agent for good",
          {{.name = "action",
            .target = &verb,
            .help = "What to do",
            .placeholder = "ACTION",
            .choices = {"list", "revoke"}},
           {"id", &id, "The grant to revoke", "ID"}},
          {"sensorium consent list", "sensorium consent revoke 3f9c01d2ab47"},
          Effect::kManages};
}

absl::StatusOr<ConsentAnswer> ConsentRequest::Run(const trace::Store& store) const {
  if (id.has_value() != (verb == "revoke")) {
    return absl::InvalidArgumentError("write `consent list`, or `consent revoke ID`");
  }
  ConsentAnswer answer;
  if (id) {
    SENSORIUM_ASSIGN(answer.revoked, governance::RevokeGrant(store, *id));
  }
  answer.grants = governance::ListGrants(store);
  if (!id && answer.grants.empty()) answer.status = ExitStatus::kNo;
  return answer;
}

std::string ToText(const ConsentAnswer& answer) {
  AnswerText page;
  if (answer.revoked) {
    page.Line("revoked: ", GrantText(*answer.revoked));
  } else {
    for (const governance::Grant& grant : answer.grants) page.Line(GrantText(grant));
    if (answer.grants.empty()) page.Line("no lasting grants");
  }
  return std::move(page).Text();
}

static void Describe(const governance::Grant& grant, JsonObject& out) {
  out.Type("Grant", "A command that a person has allowed for good");
  out.Field("id", grant.id);
  out.Field("command", grant.command);
  out.Field("is_prefix", grant.is_prefix, "Any words may follow");
  out.Field("cwd", grant.directory);
  out.Field("utc", grant.granted_utc);
}

void Describe(const ConsentAnswer& answer, JsonObject& out) {
  out.Type("ConsentAnswer", "The lasting grants");
  out.Field("grants", answer.grants);
  out.Field("revoked", answer.revoked);
}

template std::unique_ptr<Command> MakeCommand<ConsentRequest>();

}  // namespace sensorium::query
