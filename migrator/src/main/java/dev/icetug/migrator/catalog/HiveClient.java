package dev.icetug.migrator.catalog;

import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TStruct;
import org.apache.thrift.protocol.TType;

/**
 * Hive 2.3's client, made to work with metastores up to 4.0. Hive 4.0.1 has dropped {@code
 * get_table}; every release since 2.3 has {@code get_table_req}.
 *
 * <p>The interface is named again because Hive's retrying proxy sees only those of this very class.
 */
final class HiveClient extends HiveMetaStoreClient implements IMetaStoreClient {
  private int requestNumber;

  HiveClient(HiveConf conf) throws MetaException {
    super(conf, table -> null, /* allowEmbedded= */ false);
  }

  @Override
  public Table getTable(String database, String name) throws TException {
    GetTableRequest request = new GetTableRequest(database, name);
    request.setCapabilities(new InsertOnlyTables());
    return new SecondClient(protocol(), --requestNumber).get_table_req(request).getTable();
  }

  /** A ticket may have ended since the first connection. Callers expect a {@code MetaException}. */
  @Override
  public void reconnect() throws MetaException {
    try {
      super.reconnect();
    } catch (MetaException e) {
      HiveKerberos kerberos = new HiveKerberos(conf);
      if (!kerberos.isEnabled()) {
        throw e;
      }
      MetaException explained = new MetaException(e.getMessage());
      explained.initCause(kerberos.explain(e));
      throw explained;
    }
  }

  /** The superclass hides its Thrift client, but not the connection beneath it. */
  private TProtocol protocol() {
    return conf.getBoolVar(HiveConf.ConfVars.METASTORE_USE_THRIFT_COMPACT_PROTOCOL)
        ? new TCompactProtocol(getTTransport())
        : new TBinaryProtocol(getTTransport());
  }

  /**
   * A Thrift client on the connection of the superclass's own. That one numbers its requests
   * upwards from 1, and these are numbered downwards from -1. A reply that arrives after its call
   * has timed out is then never taken for the answer to a later request.
   */
  private static final class SecondClient extends ThriftHiveMetastore.Client {
    SecondClient(TProtocol protocol, int requestNumber) {
      super(protocol);
      // Thrift adds one before it sends.
      seqid_ = requestNumber - 1;
    }
  }

  /**
   * Without this capability, Hive 3 and 4 refuse to describe an insert-only table, which could then
   * not be skipped as another format. Hive 2.3's enum has no constant for it.
   */
  private static final class InsertOnlyTables extends ClientCapabilities {
    private static final long serialVersionUID = 1L;
    private static final TField VALUES = new TField("values", TType.LIST, (short) 1);
    private static final int INSERT_ONLY_TABLES = 2;

    InsertOnlyTables() {
      super(List.of());
    }

    @Override
    public void write(TProtocol out) throws TException {
      out.writeStructBegin(new TStruct("ClientCapabilities"));
      out.writeFieldBegin(VALUES);
      out.writeListBegin(new TList(TType.I32, 1));
      out.writeI32(INSERT_ONLY_TABLES);
      out.writeListEnd();
      out.writeFieldEnd();
      out.writeFieldStop();
      out.writeStructEnd();
    }
  }
}
