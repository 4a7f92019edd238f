package forager.query.function;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.junit.jupiter.api.Test;

class HiveDefaultsTest {
    @Test
    void theDefaultsAreThoseThatHiveWrites() throws IllegalAccessException {
        FieldUtils.writeDeclaredStaticField(HiveConf.class, HiveDefaults.FIELD, null, /* forceAccess= */ true);
        Map<String, String> hives = settings(new HiveConf());

        assertThat(settings(HiveDefaults.newConf())).hasSizeGreaterThan(1000).isEqualTo(hives);
        assertThat(FieldUtils.readDeclaredStaticField(HiveConf.class, HiveDefaults.FIELD, /* forceAccess= */ true))
                .isEqualTo(HiveDefaults.xml());
    }

    private static Map<String, String> settings(HiveConf conf) {
        Map<String, String> all = new TreeMap<>();
        conf.forEach(setting -> all.put(setting.getKey(), setting.getValue()));
        return all;
    }
}
