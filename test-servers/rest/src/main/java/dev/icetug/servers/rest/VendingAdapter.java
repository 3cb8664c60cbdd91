package dev.icetug.servers.rest;

import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** Adds fixed configuration to every table that the catalog returns. */
final class VendingAdapter extends RESTCatalogAdapter {
  private final Map<String, String> tableConfig;

  VendingAdapter(Catalog catalog, Map<String, String> tableConfig) {
    super(catalog);
    this.tableConfig = tableConfig;
  }

  @Override
  protected <T extends RESTResponse> T execute(
      HTTPRequest request,
      Class<T> type,
      Consumer<ErrorResponse> errors,
      Consumer<Map<String, String>> headers) {
    T response = super.execute(request, type, errors, headers);
    if (response instanceof LoadTableResponse table) {
      return type.cast(
          LoadTableResponse.builder()
              .withTableMetadata(table.tableMetadata())
              .addAllConfig(table.config())
              .addAllConfig(tableConfig)
              .build());
    }
    return response;
  }
}
