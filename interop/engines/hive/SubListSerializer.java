package org.apache.hadoop.hive.ql.exec;

import java.util.ArrayList;
import java.util.Collection;
import org.apache.hive.com.esotericsoftware.kryo.Kryo;
import org.apache.hive.com.esotericsoftware.kryo.io.Input;
import org.apache.hive.com.esotericsoftware.kryo.serializers.CollectionSerializer;

/**
 * Takes the place of Hive's class of this name, which reaches for a private field that Java 9 removed. Without it, Hive
 * cannot serialize a filter to push it down.
 */
class SerializationUtilities$ArrayListSubListSerializer extends CollectionSerializer {
    @Override
    @SuppressWarnings("rawtypes") // as Kryo declares it
    protected Collection<?> create(Kryo kryo, Input input, Class<Collection> type) {
        return new ArrayList<>();
    }
}
