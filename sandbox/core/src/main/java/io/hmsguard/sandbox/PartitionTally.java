package io.hmsguard.sandbox;

import java.util.List;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionWithoutSD;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.TFieldIdEnum;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;

/** Counts the partition objects in a listing's reply, by Hive's own generated classes. */
public final class PartitionTally {
    private PartitionTally() {}

    public static int in(byte[] reply) throws TException {
        TMessage header = Messages.header(reply);
        if (header.type != TMessageType.REPLY || !header.name.matches("get_part(itions|_specs).*")) {
            return 0;
        }
        try {
            Object empty = Class.forName(ThriftHiveMetastore.class.getName() + "$" + header.name + "_result")
                    .getConstructor()
                    .newInstance();
            return count(Messages.body(reply, (TBase<?, ?>) empty));
        } catch (ReflectiveOperationException e) {
            throw new TException(e);
        }
    }

    private static int count(Object value) {
        if (value instanceof Partition || value instanceof PartitionWithoutSD) {
            return 1;
        }
        if (value instanceof List<?> list) {
            return list.stream().mapToInt(PartitionTally::count).sum();
        }
        return value instanceof TBase<?, ?> struct ? countFields(struct) : 0;
    }

    private static <F extends TFieldIdEnum> int countFields(TBase<?, F> struct) {
        int total = 0;
        for (int id = 0; id < 16; id++) {
            F field = struct.fieldForId(id);
            if (field != null && struct.isSet(field)) {
                total += count(struct.getFieldValue(field));
            }
        }
        return total;
    }
}
