#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/client/broker_connection.hpp"
#include "core/client/metadata.hpp"

namespace faultline::client {

/// The pauses between a client's attempts at a request.
Backoff retry_backoff(const ClientSettings& settings);

/// A client's metadata, kept fresh, and its connections to the brokers.
///
/// It refreshes when asked, at metadata.max.age.ms, when one of its connections fails, and for as
/// long as a tracked topic or leader is missing. Refreshes are at least retry.backoff.ms apart. One
/// that fails or brings no news lengthens that pause and sends the next to another broker.
class ClusterView {
 public:
  /// `on_change` runs from the event loop after each answer to a refresh, and when one of the
  /// view's connections has become ready or failed. It may destroy the view.
  /// `settings.bootstrap_servers` is not empty. Nothing is sent before a track() or a refresh().
  ClusterView(Runtime& runtime, ClientSettings settings, std::function<void()> on_change,
              bool allow_auto_create_topics = false);
  ClusterView(const ClusterView&) = delete;

  const Metadata& metadata() const { return metadata_; }
  Leader leader(const TopicPartition& partition) const { return metadata_.leader(partition); }

  /// Asks about a topic from now on. The reference stays valid and current.
  const TopicView& track(const std::string& topic);
  /// Asks for metadata that is newer than this call. Cheap to repeat.
  void refresh();
  /// Notes an epoch that came another way, such as with a committed offset. If it is news, the
  /// partition has no leader until a broker that has heard of it answers.
  void observe_epoch(const TopicPartition& partition, LeaderEpoch epoch);

  /// The shared connection to a broker that the metadata has named, such as a leader. It lives as
  /// long as the view, and follows the broker to a new address.
  BrokerConnection& connection(BrokerId broker);
  /// The best one for a request that any broker can answer: one that has not failed lately, has
  /// the fewest requests, and is ready. While no broker is known, or all have failed, the bootstrap
  /// servers are candidates too.
  BrokerConnection& any_connection() { return best_connection(nullptr); }
  /// A connection for the caller alone, so that requests to a coordinator do not wait behind a
  /// parked fetch.
  std::unique_ptr<BrokerConnection> separate_connection(const Endpoint& endpoint) const;

 private:
  BrokerConnection& best_connection(const BrokerConnection* avoid);
  BrokerConnection& shared_connection(std::unique_ptr<BrokerConnection>& slot,
                                      const Endpoint& endpoint);
  void ask();
  void on_answer(const BrokerConnection& asked, const Result<wire::MetadataResponse>& response);
  void announce_change();

  Runtime& runtime_;
  ClientSettings settings_;
  std::function<void()> on_change_;
  bool allow_auto_create_topics_;

  Metadata metadata_;
  std::map<BrokerId, std::unique_ptr<BrokerConnection>> connections_;
  std::vector<std::unique_ptr<BrokerConnection>> bootstrap_connections_;

  bool refresh_wanted_ = false;
  int fruitless_refreshes_ = 0;
  const BrokerConnection* fruitless_connection_ = nullptr;
  Instant next_refresh_allowed_at_;
  Timer refresh_timer_;
  Handle request_;
};

}  // namespace faultline::client
