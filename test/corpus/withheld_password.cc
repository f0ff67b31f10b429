// Question: which password did the failed login send?
// Answer: that is withheld. The trace does show why it failed: read_login kept the newline, so
// the length is 13 and not 12.
// Question: did the password end in a newline, and where else did it go?
// Answer: neither is told, since the value was withheld.

#include <cstdio>
#include <string>

struct Login {
  std::string user;
  std::string password;
};

void read_login(const char* user, Login& login) {
  login.user = user;
  login.password = std::string(12, 'z') + '\n';
}

bool has_valid_length(size_t length) { return length == 12; }

bool sign_in(const std::string& user, const std::string& password) {
  return !user.empty() && has_valid_length(password.size());
}

int main() {
  Login login;
  read_login("noor", login);
  if (sign_in(login.user, login.password)) return 0;
  std::puts("the login was refused");
  return 1;
}

// record:
// exit 1
// $ sensorium doctor
// + sign_in\(user="noor", password=<redacted.*-> false
// + SENSORIUM_REDACT_ALLOW
// + has_valid_length\(length=13\) -> false
// - zzzz
// $ sensorium frame last --fn read_login
// + password=<redacted
// - zzzz
// $ grep -r zzzzzzzzzzzz "$SENSORIUM_DIR"
// exit 1
// $ sensorium watch last --at sign_in --expr "password[12] == '\n'"
// exit 3
// + redacted
// $ sensorium flow last --object sign_in:password
// exit 2
// + redacted
