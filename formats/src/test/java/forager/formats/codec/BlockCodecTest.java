package forager.formats.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.value.ByteBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BlockCodecTest {
    private static final byte[] TEXT = "a line that repeats\n".repeat(50).getBytes(UTF_8);

    @ParameterizedTest
    @EnumSource(names = {"NONE", "SNAPPY", "ZSTD", "GZIP"})
    void refusesABlockThatIsLongerThanPromised(BlockCodec codec) throws IOException {
        ByteBuilder block = new ByteBuilder();
        block.add(TEXT);
        ByteBuilder packed = new ByteBuilder();
        codec.compress(block, packed);
        ByteBuilder restored = new ByteBuilder();
        codec.restore(packed.array(), 0, packed.size(), TEXT.length, restored);
        assertThat(restored).hasToString(block.toString());
        assertThatThrownBy(() -> codec.restore(packed.array(), 0, packed.size(), TEXT.length - 1, new ByteBuilder()))
                .hasMessageFindingMatch("longer than its header|too small");
    }

    @Test
    void readsAHadoopBlockOfSeveralPieces() throws IOException {
        ByteArrayOutputStream piece = new ByteArrayOutputStream();
        try (OutputStream lz4 = new BlockLZ4CompressorOutputStream(piece)) {
            lz4.write(TEXT);
        }
        ByteBuffer framed = ByteBuffer.allocate(12 + 2 * piece.size()).putInt(2 * TEXT.length);
        framed.putInt(piece.size())
                .put(piece.toByteArray())
                .putInt(piece.size())
                .put(piece.toByteArray());
        ByteBuilder restored = new ByteBuilder();
        BlockCodec.HADOOP_LZ4.restore(framed.array(), 0, framed.position(), 2 * TEXT.length, restored);
        assertThat(restored).hasToString(new String(TEXT, UTF_8).repeat(2));
    }
}
