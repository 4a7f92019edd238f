package forager.formats.base64;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import org.apache.commons.codec.binary.Base64;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LineRecordReader;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** Decodes each line and hands the bytes to the SerDe. A line that does not start with the signature is passed over. */
public final class Base64TextInputFormat extends FileInputFormat<LongWritable, BytesWritable> {
    public static final String SIGNATURE = "base64.text.input.format.signature";

    @Override
    protected boolean isSplitable(org.apache.hadoop.fs.FileSystem fileSystem, org.apache.hadoop.fs.Path file) {
        return false;
    }

    @Override
    public RecordReader<LongWritable, BytesWritable> getRecordReader(InputSplit split, JobConf job, Reporter reporter)
            throws IOException {
        return new Decoder(
                new LineRecordReader(job, (FileSplit) split),
                job.get(SIGNATURE, "").getBytes(UTF_8));
    }

    private static final class Decoder implements RecordReader<LongWritable, BytesWritable> {
        private final LineRecordReader lines;
        private final byte[] signature;
        private final Text line = new Text();

        Decoder(LineRecordReader lines, byte[] signature) {
            this.lines = lines;
            this.signature = signature;
        }

        @Override
        public boolean next(LongWritable offset, BytesWritable row) throws IOException {
            while (lines.next(offset, line)) {
                byte[] decoded = Base64.decodeBase64(line.copyBytes());
                int length = signature.length;
                if (decoded.length >= length && Arrays.equals(decoded, 0, length, signature, 0, length)) {
                    row.set(decoded, length, decoded.length - length);
                    return true;
                }
            }
            return false;
        }

        @Override
        public LongWritable createKey() {
            return new LongWritable();
        }

        @Override
        public BytesWritable createValue() {
            return new BytesWritable();
        }

        @Override
        public long getPos() throws IOException {
            return lines.getPos();
        }

        @Override
        public float getProgress() throws IOException {
            return lines.getProgress();
        }

        @Override
        public void close() throws IOException {
            lines.close();
        }
    }
}
