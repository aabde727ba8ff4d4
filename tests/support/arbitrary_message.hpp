#pragma once

#include <rapidcheck.h>

#include "core/runtime/random.hpp"
#include "core/wire/headers.hpp"

namespace faultline::wire {

/// An `io` that fills at random the fields that a message has in one format.
class FieldFiller {
 public:
  FieldFiller(Format format, Random& random) : format_(format), random_(random) {}

  bool since(std::int16_t version) const { return format_.version >= version; }

  template <class... Fields>
  void operator()(Fields&... fields) {
    (fill(fields), ...);
  }

 private:
  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void fill(T& value) {
    value = static_cast<T>(random_());
  }
  void fill(bool& value) { value = random_.chance(0.5); }
  template <class Tag, class Rep>
  void fill(Id<Tag, Rep>& id) {
    fill(id.value);
  }
  template <class Rep, class Period>
  void fill(std::chrono::duration<Rep, Period>& duration) {
    duration = std::chrono::duration<Rep, Period>(static_cast<Rep>(random_()));
  }
  void fill(WallTime& time) { time = WallTime(WallTime::duration(random_())); }
  void fill(Uuid& id) { id = random_.uuid(); }
  void fill(std::string& text) {
    // Sometimes long enough that its length takes two bytes as a varint.
    text.resize(random_.below(random_.chance(0.1) ? 200 : 8));
    for (char& letter : text) fill(letter);
  }
  template <class T>
    requires std::same_as<T, Bytes> || std::same_as<T, Payload>
  void fill(T& bytes) {
    std::string text;
    fill(text);
    bytes = Bytes::copy_of(text);
  }

  template <class T>
  void fill(std::vector<T>& items) {
    items.resize(random_.below(3));
    for (T& item : items) fill(item);
  }

  template <class T>
  void fill(std::optional<T>& nullable) {
    nullable.reset();
    if (random_.chance(0.7)) fill(nullable.emplace());
  }

  template <class T>
    requires requires(T& message, FieldFiller& io) { T::fields(message, io); }
  void fill(T& message) {
    T::fields(message, *this);
    auto fill_tag = [this](std::uint32_t /*tag*/, auto& field) { this->fill(field); };
    if constexpr (requires { T::tagged_fields(message, fill_tag); }) {
      if (format_.encoding == Encoding::flexible) T::tagged_fields(message, fill_tag);
    }
  }

  Format format_;
  Random& random_;
};

template <class Message>
Message arbitrary_message(Format format, Random& random) {
  Message message;
  FieldFiller(format, random)(message);
  return message;
}

/// Whether a random message reads back as it was written, is refused when cut short, and is
/// either refused or read as something that can be written again when its bytes are damaged.
template <class Message>
bool survives_the_wire(Format format, Random& random) {
  const auto message = arbitrary_message<Message>(format, random);
  const Bytes bytes = encode(message, format).flatten();
  if (decode<Message>(bytes, format) != message) return false;
  if (bytes.empty()) return true;
  if (decode<Message>(bytes.slice(0, random.below(bytes.size())), format)) return false;

  std::string damaged(bytes.text());
  for (auto flips = 1 + random.below(4); flips > 0; --flips) {
    const auto position = random.below(damaged.size());
    damaged[position] = static_cast<char>(random());
  }
  const auto read = decode<Message>(Bytes::copy_of(damaged), format);
  return !read || decode<Message>(encode(*read, format), format) == read;
}

/// For use in a RapidCheck property: checks each request and its response at every version.
template <class... Requests>
void check_messages(std::uint64_t seed) {
  Random random(seed);
  const auto check = [&]<class Request>(std::type_identity<Request>) {
    for (auto version = Request::api.min_version; version <= Request::api.max_version; ++version) {
      const Format format = Request::api.format(version);
      if (!survives_the_wire<Request>(format, random) ||
          !survives_the_wire<typename Request::Response>(format, random)) {
        RC_FAIL(fmt::format("API {} at version {}", static_cast<int>(Request::api.key), version));
      }
    }
  };
  (check(std::type_identity<Requests>()), ...);
}

}  // namespace faultline::wire
