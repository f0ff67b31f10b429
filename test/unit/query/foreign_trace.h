#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/trace/sqlite.h"
#include "query/trace/store/store.h"

namespace sensorium::test {

// Writes a trace as another recorder does: in WAL mode, with only the tables of its format. All
// text but names is JSON. The trace is finished when the object goes.
class ForeignTrace {
 public:
  ForeignTrace(const trace::Store& store, const std::string& run_id, const std::string& lang,
               int format = 4);
  ~ForeignTrace();

  ForeignTrace& Meta(const std::string& key, const std::string& json);
  ForeignTrace& Sql(const std::string& sql);

  // What follows happens in a new task.
  ForeignTrace& Task(const std::string& name);

  ForeignTrace& Call(const std::string& qualname, const std::string& payload = R"({"args":{}})",
                     const std::string& kind = "function");
  ForeignTrace& UnframedCall(const std::string& qualname, const std::string& payload);
  ForeignTrace& Note(const std::string& kind, int64_t line, const std::string& payload);
  ForeignTrace& Return(const std::string& payload = R"({"value":{"k":"none"}})");
  ForeignTrace& Unwind(const std::string& exception);
  ForeignTrace& LeaveOpen();

  // `more` is further members of the payload.
  ForeignTrace& Raise(int64_t line, const std::string& exception, const std::string& more = "");
  ForeignTrace& Handle(int64_t line, const std::string& exception, const std::string& more = "");

 private:
  struct OpenFrame {
    int64_t id;
    int64_t code_id;
  };

  int64_t CodeId(const std::string& qualname);
  void AddEvent(const std::string& kind, std::optional<int64_t> frame_id, int64_t code_id,
                std::optional<int64_t> line, const std::string& payload);

  trace::Database database_;
  int format_;
  std::map<std::string, int64_t> code_ids_;
  std::vector<OpenFrame> stack_;
  std::optional<int64_t> task_;
  int64_t events_ = 0;
  int64_t frames_ = 0;
};

}  // namespace sensorium::test
