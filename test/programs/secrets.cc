// Secrets are withheld by name and by shape wherever a value can appear.
#include <cstdio>
#include <map>
#include <string>

struct Token {
  int kind;
  std::string spelling;
};
struct Login {
  std::string user;
  std::string password;
  int user_key;
  std::string api_key;
};
struct Vault {
  int pin;
};

void lex(Token token) {}
void submit(Login login, const std::map<std::string, std::string>& headers) {}
void unlock(Vault* secret, Login& login) {
  secret->pin = 987654;
  login.password = std::string("hidden-") + "changed";
}
std::string get_password() { return std::string("hidden-") + "result"; }

int main() {
  const std::string hidden = "hidden-";
  const std::string shaped = std::string("gh") + "p_" + std::string(24, 'Q');
  Login login = {"guest", hidden + "field", 31, hidden + "key"};
  Vault vault = {0};
  lex({4, "while"});
  submit(login, {{"Authorization", hidden + "header"}, {"Note", "see " + shaped}});
  unlock(&vault, login);
  get_password();
  std::printf("%s\n", shaped.c_str());
}

// record:
// $ grep -rlE 'hidden-|987654|QQQQQQ' "$SENSORIUM_DIR"
// exit 1
// $ sensorium frame last --fn lex; sensorium frame last --fn submit
// + token=Token\{kind=4, spelling="while"\}
// + user="guest", password=<redacted #\w{8}>, user_key=31, api_key=<redacted #\w{8}>
// + "Authorization": <redacted #\w{8}>, "Note": "see <redacted>"
