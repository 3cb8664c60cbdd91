package dev.icetug.core.storage.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

class CatalogCredentialsTest {
  @Test
  void whatACatalogVendsDoesNotReplaceHowTheUserWantsFilesWritten() {
    String vended = CatalogCredentials.VENDED;
    Configuration conf =
        HadoopSettings.load(
            StoreSettings.NONE.with(
                Map.of(
                    "fs.s3a.encryption.algorithm",
                    "SSE-KMS",
                    "fs.s3a.acl.default",
                    "Private",
                    vended + "encryption.algorithm",
                    "SSE-C",
                    vended + "encryption.key",
                    "theirs",
                    vended + "acl.default",
                    "PublicRead",
                    vended + "create.storage.class",
                    "reduced_redundancy")));

    assertThat(conf.get("fs.s3a.encryption.algorithm")).isEqualTo("SSE-KMS");
    assertThat(conf.get("fs.s3a.encryption.key", "")).isEmpty();
    assertThat(conf.get("fs.s3a.acl.default")).isEqualTo("Private");
    assertThat(conf.get("fs.s3a.create.storage.class")).isEqualTo("reduced_redundancy");
  }
}
