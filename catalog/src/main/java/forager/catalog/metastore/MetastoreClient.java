package forager.catalog.metastore;

import forager.core.table.TableName;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.TTransport;

/** Hive's generated Thrift client, with a way to get a table from any version. */
final class MetastoreClient extends ThriftHiveMetastore.Client {
    private boolean predatesRequests;

    MetastoreClient(TTransport transport) {
        super(new TBinaryProtocol(transport, /* strictRead= */ true, /* strictWrite= */ true));
    }

    Optional<Table> table(TableName name) throws TException {
        if (predatesRequests) {
            return tableBeforeRequests(name);
        }
        GetTableRequest request = new GetTableRequest(name.database(), name.table());
        // Otherwise an insert-only ACID table is an obscure error, where the writer should refuse it by name.
        request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
        try {
            return Optional.of(get_table_req(request).getTable());
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        } catch (TApplicationException e) {
            if (e.getType() != TApplicationException.UNKNOWN_METHOD) {
                throw e;
            }
            predatesRequests = true;
            return tableBeforeRequests(name);
        }
    }

    /** Before 2.3 there is only {@code get_table}, for which Hive 4 no longer generates code. */
    private Optional<Table> tableBeforeRequests(TableName name) throws TException {
        // These arguments are laid out the same.
        sendBase("get_table", new ThriftHiveMetastore.get_fields_args(name.database(), name.table()));
        if (iprot_.readMessageBegin().type == TMessageType.EXCEPTION) {
            throw TApplicationException.readFrom(iprot_);
        }
        iprot_.readStructBegin();
        TField outcome = iprot_.readFieldBegin();
        Table table = new Table();
        MetaException failure = new MetaException();
        switch (outcome.id) {
            case 0 -> table.read(iprot_);
            case 1 -> failure.read(iprot_);
            default -> new NoSuchObjectException().read(iprot_);
        }
        iprot_.readFieldEnd();
        iprot_.readFieldBegin();
        iprot_.readStructEnd();
        iprot_.readMessageEnd();
        if (outcome.id == 1) {
            throw failure;
        }
        return outcome.id == 0 ? Optional.of(table) : Optional.empty();
    }
}
