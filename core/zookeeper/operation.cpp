#include "core/zookeeper/operation.hpp"

namespace faultline::zookeeper {

Op Op::create(std::string path, std::string data, CreateMode mode) {
  return {.code = OpCode::create,
          .path = std::move(path),
          .data = std::move(data),
          .acl = {Acl{}},
          .mode = mode};
}

Op Op::remove(std::string path, std::int32_t version) {
  return {.code = OpCode::remove, .path = std::move(path), .version = version};
}

Op Op::set_data(std::string path, std::string data, std::int32_t version) {
  return {.code = OpCode::set_data,
          .path = std::move(path),
          .data = std::move(data),
          .version = version};
}

Op Op::check(std::string path, std::int32_t version) {
  return {.code = OpCode::check, .path = std::move(path), .version = version};
}

}  // namespace faultline::zookeeper
