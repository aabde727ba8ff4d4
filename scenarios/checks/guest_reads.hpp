#pragma once

#include "core/wire/messages/fetch.hpp"
#include "core/wire/record_batch.hpp"
#include "scenarios/checks/recorder.hpp"

namespace faultline::scenario {

/// Follows how far each guest has come in each partition, to judge its commits. A fetch names no
/// group, so a reader is a client id, and clients that share one count as one.
class GuestReads {
 public:
  struct Commit {
    std::string client;
    std::string group;
    PartitionIndex partition = 0;
    Offset offset;
    /// As opposed to a client that only stores offsets under the group's name.
    bool by_member = false;
    /// A transaction's producer commits what a consumer with another client id has read.
    bool by_producer = false;
  };

  GuestReads(const Evidence& evidence, Recorder& recorder)
      : evidence_(evidence), recorder_(recorder) {}

  void asked_for(const std::string& client, PartitionIndex partition, Offset offset);
  /// The first batch may begin before `from`, the offset that was asked for.
  void fetched(const std::string& client, PartitionIndex partition, Offset from,
               const wire::FetchResponse::Partition& answer);
  /// The coordinator gave it the group's offset, or said that there is none.
  void resumed(const std::string& client, PartitionIndex partition, Offset committed);
  /// A leader answered its ListOffsets.
  void looked_up(const std::string& client, PartitionIndex partition, Offset offset);

  /// What is wrong with a commit that is about to be sent, to report if it is acknowledged.
  std::optional<Finding> judge(const Commit& commit) const;

 private:
  struct Reader {
    bool fetches = false;
    /// The end of all the records that it has been sent.
    Offset fetched_end{0};
    /// The furthest that its position can be.
    Offset reach{0};
    /// It has no position, so an offset that it looks up may become one.
    bool adrift = true;
  };

  void take_batch(Reader& reader, PartitionIndex partition, Offset from,
                  const wire::RecordBatch& batch);
  void extend(Reader& reader, PartitionIndex partition, Offset offset);

  const Evidence& evidence_;
  Recorder& recorder_;
  std::map<std::pair<PartitionIndex, std::string>, Reader> readers_;
  /// The furthest reach of any reader.
  std::map<PartitionIndex, Offset> reaches_;
};

}  // namespace faultline::scenario
