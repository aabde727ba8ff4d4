#include "core/group/group.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>

#include "core/runtime/random.hpp"

namespace faultline::group {
namespace {

using wire::ErrorCode;

/// Five clients, two of them with one instance id, that do anything in any order to one group. It
/// checks every action that the group asks for.
class UnrulyClients {
 public:
  UnrulyClients() {
    clients_[0].instance_id = clients_[1].instance_id = "twin";
    clients_[2].instance_id = "single";
  }

  void step(std::uint8_t kind, std::uint8_t who) {
    Client& client = clients_[who % clients_.size()];
    switch (kind % 16) {
      case 0: client.id.clear(); break;
      case 1: group_->leave({client.id, client.instance_id}, now_); break;
      case 2: heartbeat(client); break;
      case 3: pass(std::chrono::seconds(who % 12)); break;
      case 4:
        end_store(who % 4 == 0 ? ErrorCode::coordinator_not_available : ErrorCode::none);
        break;
      case 5: who % 4 == 0 ? fail_over() : pass(3s); break;
      case 6: join(client, who < 128 ? "sticky" : "custom"); break;
      case 7: behave(who % 4); break;
      default: client.joined&& kind % 2 == 0 ? sync(client) : join(client, "range");
    }
    take_actions();
  }

  /// Once the twins are one and all behave, they end up in one stable generation.
  void check_that_it_settles() {
    clients_[1].retired = true;
    behave(90);
    RC_ASSERT(group_->state() == GroupState::stable);
    RC_ASSERT(group_->describe().members.size() == 4U);
  }

  /// Once all fall silent, every request is answered and the group comes to rest.
  void check_that_it_empties() {
    while (!open_stores_.empty()) end_store(ErrorCode::none);
    pass(10min);
    RC_ASSERT(waiting_.empty());
    RC_ASSERT(group_->vacant() && !group_->next_deadline());
  }

 private:
  struct Client {
    std::optional<std::string> instance_id;
    std::string id;
    std::optional<wire::JoinGroupResponse> joined;
    bool synced = false;
    bool retired = false;
  };
  struct Waiting {
    Client* client;
    std::string id;
    Generation generation;
  };

  Ticket ticket_for(Client& client) {
    ticket_ = ticket_.next();
    waiting_[ticket_] = {&client, client.id, generation_of(client)};
    return ticket_;
  }
  static Generation generation_of(const Client& client) {
    return client.joined ? client.joined->generation_id : Generation();
  }

  void join(Client& client, const std::string& favourite) {
    client.joined.reset();
    client.synced = false;
    wire::JoinGroupRequest request{"g",        10s,          20s, client.id, client.instance_id,
                                   "consumer", {{favourite}}};
    if (favourite == "sticky") request.protocols.push_back({"range"});
    group_->join(ticket_for(client), request, {.version = 7}, random_.uuid(), now_);
  }

  void sync(Client& client) {
    wire::SyncGroupRequest request{"g", generation_of(client), client.id, client.instance_id};
    for (const auto& member : client.joined->members) {
      request.assignments.push_back({member.member_id, Bytes::copy_of(std::to_string(random_()))});
    }
    group_->sync(ticket_for(client), request, now_);
  }

  void heartbeat(Client& client) {
    const auto before = group_->next_deadline();
    const auto error =
        group_->heartbeat({"g", generation_of(client), client.id, client.instance_id}, now_);
    const bool deadline_held = group_->next_deadline() >= before;
    RC_ASSERT(deadline_held && group_->take_actions().empty());
    if (error != ErrorCode::none) refused(client, error);
  }

  static void refused(Client& client, ErrorCode error) {
    client.joined.reset();
    if (error == ErrorCode::unknown_member_id || error == ErrorCode::fenced_instance_id)
      client.id.clear();
  }

  void behave(int seconds) {
    for (; seconds > 0; --seconds) {
      for (Client& client : clients_) {
        const bool waits = std::any_of(waiting_.begin(), waiting_.end(), [&](const auto& entry) {
          return entry.second.client == &client;
        });
        if (waits || client.retired) continue;
        // A member that speaks only its own protocol lawfully keeps the others out.
        if (!client.joined || client.joined->protocol_name == "custom") {
          join(client, "range");
        } else {
          client.synced ? heartbeat(client) : sync(client);
        }
        take_actions();
      }
      end_store(ErrorCode::none);
      pass(1s);
    }
  }

  void pass(Duration duration) {
    const Instant until = now_ + duration;
    for (auto due = group_->next_deadline(); due && *due <= until; due = group_->next_deadline()) {
      now_ = std::max(now_, *due);
      group_->expire(now_);
      take_actions();
      RC_ASSERT(group_->next_deadline().value_or(Instant::max()) > now_);
    }
    now_ = until;
  }

  void end_store(ErrorCode error) {
    if (open_stores_.empty()) return;
    if (error == ErrorCode::none) durable_ = open_stores_.front();
    open_stores_.pop_front();
    group_->stored(error, now_);
    take_actions();
  }

  void fail_over() {
    open_stores_.clear();
    waiting_.clear();
    group_.emplace(settings_).restore(durable_, now_);
    settled_ = durable_.generation;
  }

  void take_actions() {
    for (const Action& next : group_->take_actions()) {
      std::visit([this](const auto& action) { check(action); }, next);
    }
  }

  Waiting answered(Ticket ticket) {
    const auto entry = waiting_.extract(ticket);
    RC_ASSERT(!entry.empty());
    return entry.mapped();
  }

  void check(const action::AnswerJoin& answer) {
    Client& client = *answered(answer.ticket).client;
    const wire::JoinGroupResponse& response = answer.response;
    client.id = response.member_id;
    if (response.error_code != ErrorCode::none) return refused(client, response.error_code);
    RC_ASSERT(response.members.empty() == (response.leader != response.member_id));
    client.joined = response;
  }

  /// An assignment that a member gets is the one that a new coordinator would load.
  void check(const action::AnswerSync& answer) {
    const Waiting asked = answered(answer.ticket);
    if (answer.response.error_code != ErrorCode::none)
      return refused(*asked.client, answer.response.error_code);
    RC_ASSERT(asked.generation == durable_.generation);
    RC_ASSERT(
        std::any_of(durable_.members.begin(), durable_.members.end(), [&](const auto& stored) {
          const auto& instance_id = asked.client->instance_id;
          return (instance_id ? stored.instance_id == instance_id : stored.member_id == asked.id) &&
                 stored.assignment == answer.response.assignment;
        }));
    asked.client->synced = true;
  }

  void check(const action::Store& store) {
    const auto& members = store.group.members;
    RC_ASSERT(std::ssize(members) <= settings_.group_max_size);
    RC_ASSERT(std::count_if(members.begin(), members.end(),
                            [](const auto& member) { return member.instance_id == "twin"; }) <= 1);
    open_stores_.push_back(store.group);
  }

  void check(const action::AnnounceRebalance& rebalance) { RC_ASSERT(!rebalance.reason.empty()); }

  void check(const action::AnnounceGeneration& settled) {
    RC_ASSERT(settled.generation > settled_ && settled.generation == durable_.generation);
    settled_ = settled.generation;
  }

  GroupSettings settings_{.group_max_size = 4};
  std::optional<Group> group_{std::in_place, settings_};
  std::array<Client, 5> clients_;
  Random random_{1};
  Instant now_;
  Ticket ticket_;
  std::map<Ticket, Waiting> waiting_;
  std::deque<StoredGroup> open_stores_;
  StoredGroup durable_;
  Generation settled_;
};

using Steps = std::vector<std::pair<std::uint8_t, std::uint8_t>>;

rc::Gen<Steps> any_steps() {
  const auto byte = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>());
  return rc::gen::scale(3, rc::gen::container<Steps>(rc::gen::pair(byte, byte)));
}

RC_GTEST_PROP(GroupStateMachine, SettlesAfterAnyHistory, ()) {
  UnrulyClients clients;
  for (const auto& [kind, who] : *any_steps()) clients.step(kind, who);
  clients.check_that_it_settles();
}

RC_GTEST_PROP(GroupStateMachine, AnswersEveryRequestAndEmptiesAfterAnyHistory, ()) {
  UnrulyClients clients;
  for (const auto& [kind, who] : *any_steps()) clients.step(kind, who);
  clients.check_that_it_empties();
}

}  // namespace
}  // namespace faultline::group
