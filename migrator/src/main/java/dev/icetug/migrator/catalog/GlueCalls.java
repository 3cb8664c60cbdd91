package dev.icetug.migrator.catalog;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.icetug.core.storage.s3.Throttling;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.aws.glue.GlueCatalog;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.CreateDatabaseRequest;
import software.amazon.awssdk.services.glue.model.CreateDatabaseResponse;
import software.amazon.awssdk.services.glue.model.CreateTableRequest;
import software.amazon.awssdk.services.glue.model.CreateTableResponse;
import software.amazon.awssdk.services.glue.model.DeleteTableRequest;
import software.amazon.awssdk.services.glue.model.DeleteTableResponse;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetDatabaseRequest;
import software.amazon.awssdk.services.glue.model.GetDatabaseResponse;
import software.amazon.awssdk.services.glue.model.GetDatabasesRequest;
import software.amazon.awssdk.services.glue.model.GetDatabasesResponse;
import software.amazon.awssdk.services.glue.model.GetPartitionsRequest;
import software.amazon.awssdk.services.glue.model.GetPartitionsResponse;
import software.amazon.awssdk.services.glue.model.GetTableRequest;
import software.amazon.awssdk.services.glue.model.GetTableResponse;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;
import software.amazon.awssdk.services.glue.model.GetTablesResponse;
import software.amazon.awssdk.services.glue.model.UpdateDatabaseRequest;
import software.amazon.awssdk.services.glue.model.UpdateDatabaseResponse;
import software.amazon.awssdk.services.glue.model.UpdateTableRequest;
import software.amazon.awssdk.services.glue.model.UpdateTableResponse;

/**
 * The calls that icetug and Iceberg's catalog make to Glue, each repeated while it is throttled.
 */
final class GlueCalls implements GlueClient {
  /** Whether this thread is about to create a table whose name it has found free. */
  private static final ThreadLocal<Boolean> CREATING = ThreadLocal.withInitial(() -> false);

  private final GlueClient client;
  private final FailsafeExecutor<Object> retry;

  GlueCalls(GlueClient client, RetryPolicy<Object> whileThrottled) {
    this.client = client;
    this.retry = Failsafe.with(List.of(whileThrottled));
  }

  /**
   * Wraps the catalog's client, which the catalog still closes. A factory of icetug's own could not
   * do that, since with Lake Formation the catalog takes only Iceberg's.
   */
  static GlueCalls installIn(GlueCatalog catalog) {
    PrivateField client = new PrivateField(GlueCatalog.class, "glue");
    Configuration conf =
        (Configuration) new PrivateField(GlueCatalog.class, "hadoopConf").read(catalog);
    GlueCalls calls =
        new GlueCalls(
            (GlueClient) client.read(catalog), Throttling.policy(conf, Throttling::sleep));
    client.write(catalog, calls);
    return calls;
  }

  /**
   * Runs a registration. Iceberg asks three times whether the name is free, and is told so without
   * a call, since Glue itself refuses to create a table whose name is taken.
   */
  void creating(Runnable registration) {
    CREATING.set(true);
    try {
      registration.run();
    } finally {
      CREATING.remove();
    }
  }

  @Override
  public GetTableResponse getTable(GetTableRequest request) {
    if (CREATING.get()) {
      throw EntityNotFoundException.builder().message(request.name() + " is to be created").build();
    }
    return retry.get(() -> client.getTable(request));
  }

  @Override
  public CreateTableResponse createTable(CreateTableRequest request) {
    CREATING.remove();
    return retry.get(() -> client.createTable(request));
  }

  @Override
  public GetTablesResponse getTables(GetTablesRequest request) {
    return retry.get(() -> client.getTables(request));
  }

  @Override
  public GetPartitionsResponse getPartitions(GetPartitionsRequest request) {
    return retry.get(() -> client.getPartitions(request));
  }

  @Override
  public UpdateTableResponse updateTable(UpdateTableRequest request) {
    return retry.get(() -> client.updateTable(request));
  }

  @Override
  public DeleteTableResponse deleteTable(DeleteTableRequest request) {
    return retry.get(() -> client.deleteTable(request));
  }

  @Override
  public GetDatabaseResponse getDatabase(GetDatabaseRequest request) {
    return retry.get(() -> client.getDatabase(request));
  }

  @Override
  public GetDatabasesResponse getDatabases(GetDatabasesRequest request) {
    return retry.get(() -> client.getDatabases(request));
  }

  @Override
  public CreateDatabaseResponse createDatabase(CreateDatabaseRequest request) {
    return retry.get(() -> client.createDatabase(request));
  }

  @Override
  public UpdateDatabaseResponse updateDatabase(UpdateDatabaseRequest request) {
    return retry.get(() -> client.updateDatabase(request));
  }

  @Override
  public String serviceName() {
    return client.serviceName();
  }

  @Override
  public void close() {
    client.close();
  }
}
