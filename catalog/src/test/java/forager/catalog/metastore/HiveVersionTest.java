package forager.catalog.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.GetCatalogsResponse;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_catalogs_result;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializable;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TIOStreamTransport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plays back what metastores answer. {@code interop/readers} asks real ones of Hive 2 and 3. */
class HiveVersionTest {
    enum Catalogs {
        UNKNOWN_CALL,
        LISTED,
        NOT_ALLOWED
    }

    @ParameterizedTest
    @CsvSource({
        "3.0,                  UNKNOWN_CALL, 2",
        "3.0,                  LISTED,       3",
        "3.0,                  NOT_ALLOWED,  3",
        ",                     UNKNOWN_CALL, 2",
        ",                     LISTED,       3",
        "2.1.1-cdh6.3.2,       LISTED,       2",
        "3.1.3000.7.1.7.0-551, LISTED,       3",
        "4.0.0-beta-1,         LISTED,       4",
        "5.0.0,                LISTED,       4"
    })
    void versionFollowsFromTheAnswers(String stated, Catalogs catalogs, int version) throws TException {
        ByteArrayOutputStream answers = new ByteArrayOutputStream();
        TProtocol out = new TBinaryProtocol(new TIOStreamTransport(answers));
        if (stated == null) {
            refuse(out, "getVersion");
        } else {
            out.writeMessageBegin(new TMessage("getVersion", TMessageType.REPLY, 1));
            out.writeFieldBegin(new TField("success", TType.STRING, (short) 0));
            out.writeString(stated);
            out.writeFieldStop();
        }
        switch (catalogs) {
            case UNKNOWN_CALL -> refuse(out, "get_catalogs");
            case LISTED -> listCatalogs(out, new get_catalogs_result(new GetCatalogsResponse(List.of("hive")), null));
            case NOT_ALLOWED -> listCatalogs(out, new get_catalogs_result(null, new MetaException("denied")));
        }
        MetastoreClient client = new MetastoreClient(new TIOStreamTransport(
                new ByteArrayInputStream(answers.toByteArray()), OutputStream.nullOutputStream()));

        assertThat(client.hiveVersion()).isEqualTo(version);
    }

    private static void refuse(TProtocol out, String call) throws TException {
        out.writeMessageBegin(new TMessage(call, TMessageType.EXCEPTION, 1));
        new TApplicationException(TApplicationException.UNKNOWN_METHOD, "Invalid method name").write(out);
    }

    private static void listCatalogs(TProtocol out, TSerializable result) throws TException {
        out.writeMessageBegin(new TMessage("get_catalogs", TMessageType.REPLY, 2));
        result.write(out);
    }
}
