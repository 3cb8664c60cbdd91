package dev.icetug.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.hadoop.CatalogCredentials;
import dev.icetug.core.storage.hadoop.CredentialIssuers;
import dev.icetug.core.storage.hadoop.StoreSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterJobTest {
  private static final String VENDED = CatalogCredentials.VENDED;

  private static ClusterJob job(Map<String, String> settings) {
    Storage storage = new Storage(StoreSettings.NONE.with(settings), List.of());
    return new ClusterJob(
        new StoragePair(storage, storage),
        List.of("s3a://old/t"),
        List.of("s3a://new/t"),
        new JobOptions(0, Optional.empty()),
        List.of());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fs.s3a.encryption.key",
        "fs.s3a.server-side-encryption.key",
        "fs.s3a.bucket.new.server-side-encryption.key",
        "icetug.kerberos.keytab"
      })
  void theConfigurationThatTasksReadHoldsNoKeyAndNoKeytab(String key) {
    assertThat(job(Map.of(key, "not-for-tasks")).conf().getValByRegex(".").values())
        .doesNotContain("not-for-tasks");
  }

  @Test
  void aJobStartsWithFreshVendedKeysAlthoughThereIsAKeystore(@TempDir Path dir) {
    CredentialIssuers.add(
        "catalog",
        table -> Map.of(VENDED + "access.key", "fresh", VENDED + "secret.key", "secret"));
    try {
      ClusterJob job =
          job(
              Map.of(
                  "hadoop.security.credential.provider.path",
                  "localjceks://file" + dir + "/other.jceks",
                  VENDED + "issuer",
                  "catalog",
                  VENDED + "table",
                  "db.t",
                  VENDED + "access.key",
                  "stale",
                  VENDED + "secret.key",
                  "secret"));

      assertThat(
              job.asUser("The job", () -> job.conf().getPassword("fs.s3a.bucket.new.access.key")))
          .isEqualTo("fresh".toCharArray());
    } finally {
      CredentialIssuers.remove("catalog");
    }
  }
}
