#include <exception>
#include <string>

struct Far : std::exception {
  const char* what() const noexcept override;
  std::string file = "a.ini";
  std::string message = "defined elsewhere";
};
