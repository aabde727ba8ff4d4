#pragma once

#include "scenarios/checks/guest_reads.hpp"
#include "scenarios/checks/guest_topics.hpp"
#include "scenarios/checks/guest_writes.hpp"
#include "scenarios/checks/guests.hpp"

namespace faultline::wire {
struct DeleteRecordsRequest;
struct ElectLeadersRequest;
struct ProduceRequest;
}  // namespace faultline::wire

namespace faultline::scenario {

/// Decodes guests' requests and replies, and hands what they say to those who keep track of it.
class GuestTraffic final : public Guests {
 public:
  /// See GuestTopics for `on_growth`.
  GuestTraffic(Evidence& evidence, Recorder& recorder, Findings& findings,
               std::function<void()> on_growth)
      : evidence_(evidence),
        findings_(findings),
        topics_(evidence, std::move(on_growth)),
        writes_(evidence, recorder, findings),
        reads_(evidence, recorder) {}

  GuestLine connected() override { return last_line_ = last_line_.next(); }
  Sequel sent(GuestLine line, const wire::RequestHeader& header, wire::Decoder frame,
              WallTime now) override;
  std::vector<TopicSpec> existing_topics() const override { return topics_.existing(); }
  void expect(const TopicSpec& topic) override { topics_.admit(topic); }

  /// It has to hear of an event before all else. False if nothing else may.
  bool screen(const Event& event);

  const GuestTopics& topics() const { return topics_; }
  const GuestWrites& writes() const { return writes_; }

 private:
  struct Call {
    GuestLine line;
    std::string client;
    std::int16_t version = 0;
    WallTime at;
  };

  Sequel on_produce(const Call& call, const wire::ProduceRequest& request);
  Sequel on_fetch(const Call& call, const wire::FetchRequest& request);
  Sequel on_list_offsets(const Call& call);
  Sequel on_offset_fetch(const Call& call);
  template <class Request>
  Sequel on_commit(const Call& call, const Request& request);
  void on_delete_records(const wire::DeleteRecordsRequest& request);
  void on_elect_leaders(const wire::ElectLeadersRequest& request);
  void note_use_of_group(const Call& call, const std::string& group);

  /// None for an internal partition too.
  std::optional<PartitionIndex> find(const std::string& topic, std::int32_t partition) const;

  Evidence& evidence_;
  Findings& findings_;
  GuestTopics topics_;
  GuestWrites writes_;
  GuestReads reads_;
  GuestLine last_line_;
};

}  // namespace faultline::scenario
