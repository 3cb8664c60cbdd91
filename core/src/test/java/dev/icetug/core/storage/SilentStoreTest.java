package dev.icetug.core.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.hadoop.HadoopSettings;
import dev.icetug.core.storage.hadoop.StoreSettings;
import dev.icetug.testkit.SilentServer;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 80, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilentStoreTest {
  private static Configuration load(Map<String, String> settings) {
    return HadoopSettings.load(StoreSettings.NONE.with(settings));
  }

  @ParameterizedTest
  @ValueSource(strings = {"hdfs", "ofs"})
  void aServerThatNeverAnswersFailsTheCall(String scheme) throws IOException {
    Map<String, String> settings =
        Map.of("icetug.timeout", "200ms", "ozone.client.failover.max.attempts", "1");
    try (SilentServer server = new SilentServer("");
        Storage storage = Storage.local().withSettings(settings)) {
      assertThatThrownBy(() -> storage.stat(scheme + "://" + server.address() + "/vol/bucket/f"))
          .isInstanceOfSatisfying(
              IcetugException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.STORAGE_FAILURE))
          .hasMessageContaining("200 millis timeout");
    }
  }

  @Test
  void aClientsOwnSettingWins() {
    Configuration conf = load(Map.of("icetug.timeout", "5m", "ipc.client.rpc-timeout.ms", "7"));

    assertThat(conf.get("ipc.client.rpc-timeout.ms")).isEqualTo("7");
    assertThat(conf.get("dfs.client.socket-timeout")).isEqualTo("300000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1s", "soon", "", "30d"})
  void aLimitThatIsNoneIsRefusedByName(String limit) {
    assertThatThrownBy(() -> load(Map.of("icetug.timeout", limit)))
        .isInstanceOf(IcetugException.class)
        .hasMessageContaining("icetug.timeout");
  }
}
