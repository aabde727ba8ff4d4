#pragma once

#include <faultline/application.hpp>

/// The one decision that tells the broken service from the mended one.
enum class Commit { before_storing, after_storing };

inline std::string invoice_for(const faultline::Record& order) {
  return "invoice " + std::to_string(order.partition) + '/' + std::to_string(order.offset);
}

/// Reads orders, and stores an invoice for each in a ledger on its disk.
class Billing : public faultline::Application {
 public:
  Billing(faultline::Context& context, Commit when)
      : context_(context),
        when_(when),
        consumer_(context, {{"group.id", "billing"},
                            {"enable.auto.commit", "false"},
                            {"auto.offset.reset", "earliest"}}) {
    consumer_.subscribe({"orders"});
    poll();
  }

 private:
  using Orders = std::vector<faultline::Record>;

  void poll() {
    // A commit that fails only means that some orders come again.
    consumer_.poll([this](const Orders& orders) {
      for (const faultline::Record& order : orders) context_.note("owes", invoice_for(order));
      if (when_ == Commit::before_storing) {
        consumer_.commit([this, orders](std::error_code) { bill(orders, [this] { poll(); }); });
      } else {
        bill(orders, [this] { consumer_.commit([this](std::error_code) { poll(); }); });
      }
    });
  }

  void bill(const Orders& orders, const std::function<void()>& next) {
    constexpr std::chrono::milliseconds pricing(50);
    context_.after(pricing, [this, orders, next] {
      // A power loss may have left half a line at the ledger's end.
      std::string lines = "\n";
      for (const faultline::Record& order : orders) lines += invoice_for(order) + '\n';
      context_.disk().append("ledger", lines);
      context_.disk().sync("ledger", [this, next](std::error_code error) {
        error ? context_.halt(error.message()) : next();
      });
    });
  }

  faultline::Context& context_;
  Commit when_;
  faultline::Consumer consumer_;
};
