package forager.catalog.metastore;

import forager.catalog.Denials;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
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
    /** Otherwise an insert-only ACID table is an obscure error, where the writer should refuse it by name. */
    private static final ClientCapabilities CAPABILITIES =
            new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES));

    private static final Pattern RELEASE = Pattern.compile("(\\d{1,3})\\.\\d+\\.\\d");

    private boolean predatesRequests;

    MetastoreClient(TTransport transport) {
        super(new TBinaryProtocol(transport, /* strictRead= */ true, /* strictWrite= */ true));
    }

    /** 2, 3 or 4. An older Hive counts as 2, and a newer one as 4. */
    int hiveVersion() throws TException {
        // Hive 4 and vendors' builds of Hive 3 give their release. Apache's Hive 1 to 3 all answer "3.0".
        Matcher release = RELEASE.matcher(statedVersion());
        if (release.lookingAt()) {
            return Math.max(2, Math.min(4, Integer.parseInt(release.group(1))));
        }
        return hasCatalogs() ? 3 : 2;
    }

    private String statedVersion() throws TException {
        try {
            return getVersion();
        } catch (TApplicationException e) {
            throwUnlessUnknownCall(e);
            return "";
        }
    }

    /** Catalogs came with Hive 3.0. */
    private boolean hasCatalogs() throws TException {
        try {
            get_catalogs();
            return true;
        } catch (MetaException notAllowed) {
            return true;
        } catch (TApplicationException e) {
            throwUnlessUnknownCall(e);
            return false;
        }
    }

    Optional<Table> table(String database, String name) throws TException {
        if (predatesRequests) {
            return tableBeforeRequests(database, name);
        }
        GetTableRequest request = new GetTableRequest(database, name);
        request.setCapabilities(CAPABILITIES);
        try {
            return Optional.of(get_table_req(request).getTable());
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        } catch (TApplicationException e) {
            throwUnlessUnknownCall(e);
            predatesRequests = true;
            return tableBeforeRequests(database, name);
        }
    }

    /** Those of the tables that still exist, and that the user may read. */
    List<Table> tables(String database, List<String> names) throws TException {
        GetTablesRequest request = new GetTablesRequest(database);
        request.setTblNames(names);
        request.setCapabilities(CAPABILITIES);
        try {
            return get_table_objects_by_name_req(request).getTables();
        } catch (TApplicationException e) {
            throwUnlessUnknownCall(e);
        }
        List<Table> tables = new ArrayList<>();
        for (String name : names) {
            try {
                table(database, name).ifPresent(tables::add);
            } catch (MetaException e) {
                // One table that is denied must not hide the others from the deletion guard.
                if (!Denials.isDenial(e)) {
                    throw e;
                }
            }
        }
        return tables;
    }

    /** An older metastore lacks some calls. */
    static void throwUnlessUnknownCall(TApplicationException e) throws TApplicationException {
        if (e.getType() != TApplicationException.UNKNOWN_METHOD) {
            throw e;
        }
    }

    /** Before 2.3 there is only {@code get_table}, for which Hive 4 no longer generates code. */
    private Optional<Table> tableBeforeRequests(String database, String name) throws TException {
        // These arguments are laid out the same.
        sendBase("get_table", new ThriftHiveMetastore.get_fields_args(database, name));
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
