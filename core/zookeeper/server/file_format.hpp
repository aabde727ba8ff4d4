#pragma once

#include <string>
#include <vector>

#include "core/runtime/result.hpp"
#include "core/zookeeper/server/transaction.hpp"

/// A server's files are each a header, with their kind and format version, and then records, each
/// with its size and CRC32C. A snapshot has one record, the image of the tree.
namespace faultline::zookeeper {

enum class FileKind : std::uint32_t {
  log = 0x465a4c47,       ///< "FZLG"
  snapshot = 0x465a534e,  ///< "FZSN"
};

Payload file_header(FileKind kind);
/// `body` is not empty.
Payload file_record(const Payload& body);

/// The records before the first that is cut short or damaged. A power loss may keep later ones, but
/// nothing that follows a gap was ever acknowledged. Fails only on a header that is not ours.
Result<std::vector<Bytes>, std::string> read_records(Bytes file, FileKind kind);

struct Epochs {
  /// The server has promised to follow no leader of a lower epoch.
  std::uint32_t accepted = 0;
  /// The latest epoch whose leader's history the server has taken over in full.
  std::uint32_t current = 0;

  static void fields(auto& self, auto& io) { io(self.accepted, self.current); }
};

/// The log is only ever appended to. So a record that survives a crash vouches for all before it,
/// and the current epoch cannot get ahead of the history that it stands for.
struct LogRecord {
  enum class Kind : std::int8_t { transaction, truncation, epochs };

  Kind kind = Kind::transaction;
  Transaction transaction;
  /// A truncation cancels the transactions after this.
  Position keep;
  Epochs epochs;

  static void fields(auto& self, auto& io) {
    io(self.kind);
    if (self.kind == Kind::transaction) io(self.transaction);
    if (self.kind == Kind::truncation) io(self.keep);
    if (self.kind == Kind::epochs) io(self.epochs);
  }
};

}  // namespace faultline::zookeeper
