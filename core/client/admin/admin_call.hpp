#pragma once

#include "core/client/admin/admin.hpp"

namespace faultline::client {

/// One call of the admin client, through all its attempts. The Admin owns it until it ends.
class AdminCall {
 public:
  explicit AdminCall(Admin& admin);
  virtual ~AdminCall() = default;

  /// Makes the first attempt, unless that is done.
  void begin();

 protected:
  /// Sends the first request of an attempt, or calls retry(). It must not end the call.
  virtual void attempt() = 0;
  virtual bool wanted() const = 0;
  /// Ends the call.
  virtual void fail(AdminError error) = 0;

  /// `then` gets the response. Without one, the attempt is over.
  template <class Request, class Then>
  void ask(BrokerConnection& connection, const Request& request, Then then) {
    requests_.keep(connection.send(
        request, request_timeout(),
        [this, then = std::move(then)](Result<typename Request::Response> response) {
          if (response) return then(*response);
          stumble(to_kafka_error(response.error()));
        }));
  }
  template <class Request, class Then>
  void ask(BrokerId broker, const Request& request, Then then) {
    if (metadata().endpoint(broker) == nullptr) return retry(wire::ErrorCode::broker_not_available);
    ask(admin_.cluster_.connection(broker), request, std::move(then));
  }
  BrokerConnection& any_broker() { return admin_.cluster_.any_connection(); }
  const Metadata& metadata() const { return admin_.cluster_.metadata(); }
  Duration request_timeout() const { return admin_.settings_.request_timeout; }
  /// For a request's own time-out, which leaves the broker time to say that it has passed.
  wire::Millis server_timeout() const { return wire::to_wire_millis(request_timeout() / 10 * 9); }
  /// Asks for fresh metadata of these partitions' topics, which lie together in the list.
  void find_leaders(const std::vector<TopicPartition>& partitions,
                    std::function<void(const Metadata&)> then);

  /// Abandons this attempt, and makes another after a pause, with fresh metadata.
  void retry(wire::ErrorCode obstacle);
  bool retrying() const { return retry_.waiting(); }
  /// Retries if the error allows it, and otherwise fails, which destroys the call.
  void stumble(wire::ErrorCode error, const std::optional<std::string>& message = {});
  void destroy();

 private:
  Admin& admin_;
  bool begun_ = false;
  std::optional<wire::ErrorCode> last_obstacle_;
  Scope requests_;
  Retry retry_;
  Handle deadline_;
};

template <class T>
class AdminCallFor : public AdminCall {
 public:
  using Done = Callback<AdminResult<T>>;

  AdminCallFor(Admin& admin, Done done) : AdminCall(admin), done_(std::move(done)) {}

 protected:
  /// Destroys the call.
  void finish(AdminResult<T> result) {
    Done done = std::move(done_);
    destroy();
    done(std::move(result));
  }

 private:
  bool wanted() const override { return done_.pending(); }
  void fail(AdminError error) override { finish(std::move(error)); }

  Done done_;
};

template <class Call, class Then, class... Arguments>
Handle Admin::start(Then done, Arguments&&... arguments) {
  Handle handle = done.handle();
  calls_.push_back(
      std::make_unique<Call>(*this, std::move(done), std::forward<Arguments>(arguments)...));
  if (cluster_.metadata().brokers().empty()) {
    cluster_.refresh();
  } else {
    calls_.back()->begin();
  }
  return handle;
}

}  // namespace faultline::client
