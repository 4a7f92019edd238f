package forager.query.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hive.conf.HiveConf;

/**
 * Makes the first HiveConf sooner. Hive writes its defaults as XML, keeps that in a private field, and reads it back. Its way of writing,
 * through Java's XSLT classes, takes a tenth of a short query's time.
 */
final class HiveDefaults {
    static final String FIELD = "confVarByteArray";

    private HiveDefaults() {}

    static HiveConf newConf() {
        try {
            FieldUtils.writeDeclaredStaticField(HiveConf.class, FIELD, xml(), /* forceAccess= */ true);
        } catch (IllegalAccessException | IllegalArgumentException otherRelease) {
            // Hive then writes it itself.
        }
        return new HiveConf();
    }

    static byte[] xml() {
        StringBuilder xml = new StringBuilder("<configuration>");
        for (HiveConf.ConfVars setting : HiveConf.ConfVars.values()) {
            String value = setting.getDefaultValue();
            if (value != null) {
                xml.append("<property><name>")
                        .append(setting.varname)
                        .append("</name><value>")
                        .append(value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
                        .append("</value></property>");
            }
        }
        return xml.append("</configuration>").toString().getBytes(UTF_8);
    }
}
