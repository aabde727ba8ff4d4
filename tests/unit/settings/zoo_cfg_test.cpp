#include "core/settings/zoo_cfg.hpp"

#include <gmock/gmock.h>

namespace faultline {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

constexpr const char* three_servers =
    "dataDir=/zk\nserver.1=one:2888:3888\nserver.2=[fd00::2]:2889:3889:participant\n"
    "server.3=three:2890:3890;10.0.0.3:2183\n";

Result<ZooCfg, SettingError> zoo_cfg(std::string_view text, std::optional<std::string> myid = {}) {
  return read_zoo_cfg(*parse_properties(text), [&myid](const std::string& path) {
    return path == "/zk/myid" ? myid : std::nullopt;
  });
}

std::string zoo_refusal(std::string_view text, std::optional<std::string> myid = "1") {
  const auto file = zoo_cfg(text, std::move(myid));
  return file ? "accepted" : file.error().name + ": " + file.error().problem;
}

TEST(ZooCfg, AServerAloneNeedsNoIdAndStaysOnLoopback) {
  const ZooCfg file =
      *zoo_cfg("tickTime=500\r\ndataDir=/zk\r\nclientPort=2182\r\nmaxClientCnxns=0");
  EXPECT_EQ(file.server.data_dir, "/zk");
  EXPECT_EQ(file.server.client_endpoint, (Endpoint{"127.0.0.1", 2182}));
  EXPECT_EQ(file.server.max_session_timeout, 10s);
  EXPECT_THAT(file.server.peers, SizeIs(1));
  EXPECT_THAT(file.warnings, ElementsAre("maxClientCnxns: ignored"));
}

TEST(ZooCfg, AMemberFindsItselfByMyid) {
  const ZooCfg second = *zoo_cfg(three_servers, "\xef\xbb\xbf 2\r\n");
  EXPECT_EQ(second.server.id, 2);
  ASSERT_THAT(second.server.peers, SizeIs(3));
  EXPECT_EQ(second.server.peers[1].endpoint, (Endpoint{"fd00::2", 2889}));
  EXPECT_EQ(second.server.client_endpoint, (Endpoint{"127.0.0.1", 2181}));
  EXPECT_THAT(second.warnings, ElementsAre(StartsWith("clientPortAddress: not given")));

  const ZooCfg third = *zoo_cfg(three_servers + std::string("quorumListenOnAllIPs=true"), "3");
  EXPECT_EQ(third.server.client_endpoint, (Endpoint{"10.0.0.3", 2183}));
  EXPECT_EQ(third.server.peers[0].endpoint, (Endpoint{"one", 2888}));
  EXPECT_EQ(third.server.peers[2].endpoint, (Endpoint{"0.0.0.0", 2890}));
  EXPECT_THAT(third.warnings, IsEmpty());
}

TEST(ZooCfg, AMissingOrWrongMyidIsRefused) {
  EXPECT_THAT(zoo_refusal(three_servers, std::nullopt), StartsWith("/zk/myid: has to hold"));
  EXPECT_THAT(zoo_refusal(three_servers, "4\n"), StartsWith("/zk/myid: holds \"4\""));
}

TEST(ZooCfg, ProtectionAndOtherKindsOfQuorumAreRefusedByName) {
  for (const std::string line :
       {"secureClientPort=2281", "sslQuorum=true", "quorum.auth.enableSasl=true",
        "authProvider.1=SASLAuthenticationProvider", "skipACL=no", "peerType=observer",
        "dynamicConfigFile=zoo.cfg.dynamic", "weight.1=2", "server.4=four:1:2:observer",
        "server.4=four", "server.4=:1:2", "server.4=[::1", "server.4=one:2888:3888",
        "server.x=four:1:2", "clientPort=70000", "tickTime=2s"}) {
    EXPECT_THAT(zoo_refusal(three_servers + line), StartsWith(line.substr(0, line.find('='))));
  }
  EXPECT_THAT(zoo_refusal(three_servers + std::string("clientPort=2181"), "3"),
              StartsWith("clientPort: differs"));
}

}  // namespace
}  // namespace faultline
