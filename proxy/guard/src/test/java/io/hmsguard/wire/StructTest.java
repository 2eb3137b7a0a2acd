package io.hmsguard.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Messages;
import io.hmsguard.testing.RandomMessages;
import java.nio.ByteBuffer;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.get_partitions_args;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

class StructTest {
    private static Struct bodyOf(byte[] message) {
        return new Message(new Header("m", TMessageType.CALL, 1), ByteBuffer.wrap(message)).body();
    }

    @Property(seed = "1", tries = 200)
    void anEditKeepsEveryOtherFieldsBytes(@ForAll Random random, @ForAll String text) throws TException {
        Struct original = bodyOf(new RandomMessages(random).next("m", TMessageType.CALL, 1));
        int id = random.nextInt(18);

        Struct edited = original.with(id, Value.string(text));

        assertThat(edited.string(id)).contains(text);
        assertThat(edited.without(id).toValue()).isEqualTo(original.without(id).toValue());
    }

    /** Or a client could show the guard one table, and the metastore another. */
    @Example
    void repeatedAndMistypedFieldsReadAsInGeneratedCode() throws TException {
        byte[] message = Messages.encode(new TMessage("m", TMessageType.CALL, 1), out -> {
            for (String table : new String[] {"small", "big"}) {
                out.writeFieldBegin(new TField("", TType.STRING, (short) 2));
                out.writeString(table);
            }
            out.writeFieldBegin(new TField("", TType.I32, (short) 3));
            out.writeI32(1);
            out.writeFieldStop();
        });
        get_partitions_args generated = Messages.body(message, new get_partitions_args());

        assertThat(bodyOf(message).string(2)).contains(generated.getTbl_name());
        assertThat(bodyOf(message).number(3, TType.I16).orElse(-1)).isEqualTo(generated.getMax_parts());
    }
}
