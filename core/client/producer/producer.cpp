#include "core/client/producer/producer.hpp"

#include "core/client/producer/transaction_manager.hpp"
#include "core/runtime/assert.hpp"

namespace faultline::client {

Producer::Producer(Runtime& runtime, ProducerSettings settings, ProducerListener& listener)
    : runtime_(runtime),
      settings_(std::move(settings)),
      listener_(listener),
      cluster_(
          runtime, settings_, [this] { on_cluster_change(); }, /*allow_auto_create_topics=*/true),
      accumulator_(settings_, runtime.defect()),
      sender_(runtime, settings_, cluster_,
              {.on_answers = [this] { report(); }, .on_id_needed = [this] { ask_for_id(); }}),
      id_retry_(runtime, retry_backoff(settings_), [this] { ask_for_id(); }),
      expiry_(runtime.clock(), [this] { expire(); }) {
  if (settings_.transactional_id.empty()) {
    if (settings_.enable_idempotence) ask_for_id();
    return;
  }
  transactions_ = std::make_unique<TransactionManager>(
      runtime, settings_, cluster_, accumulator_, sender_, [this] {
        accumulator_.give_up(Instant::max(), wire::ErrorCode::transaction_abortable);
        scope_.keep(runtime_.clock().soon([this] { report(); }));
      });
}

Producer::~Producer() = default;

bool Producer::ready() const {
  const bool has_id = transactions_
                          ? transactions_->initialized()
                          : !settings_.enable_idempotence || sender_.producer_id().valid();
  return has_id && !cluster_.metadata().incomplete();
}

Result<Admission, wire::ErrorCode> Producer::send(ProducerRecord record) {
  FAULTLINE_ASSERT(!closed_, "a record was sent to a closed producer");
  if (transactions_) {
    if (const auto error = transactions_->check_send(); error != wire::ErrorCode::none)
      return error;
  }
  const TopicView* view = cluster_.metadata().topic(record.topic);
  if (view == nullptr) view = &cluster_.track(std::string(record.topic));
  if (!record.timestamp) record.timestamp = runtime_.clock().wall_time();

  const Instant now = runtime_.clock().now();
  const auto appended = accumulator_.append(record, *view, now, runtime_.random());
  if (!appended) {
    if (transactions_) transactions_->on_outcome(appended.error());
    return appended.error();
  }
  if (appended->stirred != nullptr) {
    if (transactions_) transactions_->use(*appended->stirred);
    expiry_.expire_by(now + settings_.delivery_timeout);
    sender_.schedule(*appended->stirred);
    if (runtime_.perturbed("producer.metadata-is-refreshed")) cluster_.refresh();
  } else if (appended->admission == Admission::no_metadata) {
    cluster_.refresh();
  } else if (appended->admission == Admission::buffer_full) {
    runtime_.probe("producer.buffer-is-full");
    out_of_memory_ = true;
    update_lingering();
  }
  return appended->admission;
}

Handle Producer::flush(Callback<> done) {
  Handle handle = done.handle();
  flushes_.push_back({runtime_.clock().now(), std::move(done)});
  update_lingering();
  scope_.keep(runtime_.clock().soon([this] { report(); }));
  return handle;
}

Handle Producer::close(Duration timeout, Callback<> done) {
  closed_ = true;
  scope_.keep(runtime_.clock().after(
      timeout, [this] { give_up(Instant::max(), wire::ErrorCode::request_timed_out); }));
  return flush(std::move(done));
}

TransactionManager& Producer::transactions() const {
  FAULTLINE_ASSERT(transactions_ != nullptr, "transactions need a transactional.id");
  return *transactions_;
}

Handle Producer::init_transactions(Callback<wire::ErrorCode> done) {
  return transactions().init(std::move(done));
}

wire::ErrorCode Producer::begin_transaction() { return transactions().begin(); }

Handle Producer::send_offsets(std::vector<PartitionPosition> offsets, GroupMetadata group,
                              Callback<wire::ErrorCode> done) {
  return transactions().send_offsets(std::move(offsets), std::move(group), std::move(done));
}

Handle Producer::commit_transaction(Callback<wire::ErrorCode> done) {
  Handle handle = transactions().commit(std::move(done));
  update_lingering();
  return handle;
}

Handle Producer::abort_transaction(Callback<wire::ErrorCode> done) {
  return transactions().abort(std::move(done));
}

Remedy Producer::remedy() const { return transactions_ ? transactions_->remedy() : Remedy::none; }

void Producer::on_cluster_change() {
  sender_.reschedule_all();
  listener_.on_progress();
}

void Producer::ask_for_id() {
  if (id_request_.pending() || id_retry_.waiting()) return;
  id_request_ = cluster_.any_connection().send(
      wire::InitProducerIdRequest(), settings_.request_timeout,
      [this](const Result<wire::InitProducerIdResponse>& response) { on_id(response); });
}

void Producer::on_id(const Result<wire::InitProducerIdResponse>& response) {
  const auto is_new = [&](ProducerId id) { return id.valid() && id != sender_.producer_id(); };
  wire::ErrorCode error = response ? response->error_code : to_kafka_error(response.error());
  if (error == wire::ErrorCode::none && !is_new(response->producer_id)) {
    error = wire::ErrorCode::unknown_server_error;
  }
  if (error == wire::ErrorCode::none) {
    runtime_.log(LogLevel::info, "producer id is {}", response->producer_id);
    id_retry_.reset();
    sender_.set_producer_id(response->producer_id);
    listener_.on_progress();
  } else if (wire::retriable(error)) {
    runtime_.probe("producer.id-request-is-retried");
    id_retry_.later();
    sender_.reschedule_all();  // the request held a place on a connection
  } else {
    runtime_.log(LogLevel::error, "no producer id: {}", error);
    give_up(Instant::max(), error);
  }
}

void Producer::expire() {
  give_up(runtime_.clock().now() - settings_.delivery_timeout, wire::ErrorCode::request_timed_out);
}

void Producer::give_up(Instant cutoff, wire::ErrorCode error) {
  accumulator_.give_up(cutoff, error);
  if (const auto oldest = accumulator_.oldest())
    expiry_.start_at(*oldest + settings_.delivery_timeout);
  sender_.reschedule_all();
  report();
}

void Producer::report() {
  const std::vector<FinishedBatch> finished = accumulator_.take_finished();
  for (const FinishedBatch& batch : finished) {
    if (batch.error == wire::ErrorCode::request_timed_out) runtime_.probe("producer.batch-expires");
    if (transactions_) transactions_->on_outcome(batch.error);
    listener_.on_delivery({*batch.partition, batch.records, batch.error, batch.base_offset});
  }
  if (!finished.empty() && std::exchange(out_of_memory_, false)) listener_.on_progress();

  const Lifeline::Watch self(lifeline_);
  while (!flushes_.empty()) {
    if (accumulator_.oldest().value_or(Instant::max()) <= flushes_.front().asked_at) break;
    Callback<> done = std::move(flushes_.front().done);
    flushes_.pop_front();
    done();
    if (self.gone()) return;
  }
  update_lingering();
}

void Producer::update_lingering() {
  const bool committing = transactions_ && transactions_->committing() && !accumulator_.empty();
  sender_.set_lingering(flushes_.empty() && !out_of_memory_ && !committing);
}

}  // namespace faultline::client
