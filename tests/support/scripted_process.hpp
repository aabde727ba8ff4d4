#pragma once

#include <faultline/scenario.hpp>

namespace faultline::test {

/// A process whose whole life is set going by one function.
class Script : public Application {
 public:
  using Body = std::function<void(Script&)>;

  Script(Context& its_context, const Body& body) : context(its_context), disk(context.disk()) {
    body(*this);
  }

  /// Makes something that lasts as long as this life.
  template <class T, class... Arguments>
  T& keep(Arguments&&... arguments) {
    const auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    kept_.push_back(made);
    return *made;
  }

  Context& context;
  Storage& disk;

 private:
  std::vector<std::shared_ptr<void>> kept_;
};

inline const Config reading = {{"group.id", "readers"}, {"auto.offset.reset", "earliest"}};

/// Five seconds of one broker, the topic "orders" and the process "app".
inline Scenario with_script(Script::Body body) {
  return Scenario("scripted")
      .set("duration", "5s")
      .set("brokers", 1)
      .set("zookeepers", 1)
      .topic("orders")
      .process<Script>("app", std::move(body));
}

inline std::vector<std::string> said(const RunReport& report) {
  std::vector<std::string> words;
  for (const Note& note : report.notes) words.push_back(note.what);
  return words;
}

inline std::string complaint(const RunReport& report) {
  return report.passed() ? "none" : report.violations.front().message;
}

}  // namespace faultline::test
