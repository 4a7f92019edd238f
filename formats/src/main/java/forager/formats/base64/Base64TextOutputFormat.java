package forager.formats.base64;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator.RecordWriter;
import org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.Progressable;

/** Writes the signature and the bytes that the SerDe made of a row as one Base64 line. */
public final class Base64TextOutputFormat extends HiveIgnoreKeyTextOutputFormat<Text, Writable> {
    public static final String SIGNATURE = "base64.text.output.format.signature";

    @Override
    public RecordWriter getHiveRecordWriter(
            JobConf job,
            Path file,
            Class<? extends Writable> rowClass,
            boolean compressed,
            Properties properties,
            Progressable progress)
            throws IOException {
        RecordWriter lines = super.getHiveRecordWriter(job, file, Text.class, compressed, properties, progress);
        byte[] signature = job.get(SIGNATURE, "").getBytes(UTF_8);
        return new RecordWriter() {
            @Override
            public void write(Writable row) throws IOException {
                BinaryComparable bytes = (BinaryComparable) row;
                byte[] signed = Arrays.copyOf(signature, signature.length + bytes.getLength());
                System.arraycopy(bytes.getBytes(), 0, signed, signature.length, bytes.getLength());
                lines.write(new Text(Base64.getEncoder().encode(signed)));
            }

            @Override
            public void close(boolean abort) throws IOException {
                lines.close(abort);
            }
        };
    }
}
