package io.hmsguard.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireException;
import io.hmsguard.wire.WireReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import org.apache.thrift.protocol.TMessageType;
import org.junit.jupiter.api.Test;

class ReplyTest {
    private static final Header HEADER = new Header("get_table", TMessageType.REPLY, 7);

    private static Message result(String text) {
        return Message.of(HEADER, Struct.EMPTY.with(0, Value.string(text)));
    }

    private static byte[] bytesOf(Message message) {
        return Value.join(message.bytes()).array();
    }

    private static Reply.Streamed arriving(Message message) {
        return new Reply.Streamed(HEADER, Outcome.SUCCESS, (client, copier) -> {
            var source = Channels.newChannel(new ByteArrayInputStream(bytesOf(message)));
            try (WireReader body = new WireReader(source, new BufferPool(), Long.MAX_VALUE, 64)) {
                body.readReplyHeader();
                copier.copy(body, client);
                body.finishMessage();
            }
        });
    }

    private static byte[] sent(Reply reply) throws IOException {
        ByteArrayOutputStream client = new ByteArrayOutputStream();
        reply.writeTo(Channels.newChannel(client)::write);
        return client.toByteArray();
    }

    @Test
    void aHeldReplyIsTheSameBytesEachTimeItIsSent() throws IOException {
        Message message = result("x".repeat(100_000));
        Reply held = arriving(message).hold();

        assertThat(sent(held)).isEqualTo(bytesOf(message));
        assertThat(sent(held)).isEqualTo(bytesOf(message));
        assertThat(held.outcome()).isEqualTo(Outcome.SUCCESS);
    }

    @Test
    void aSharedReplyKeepsItsTypeAndTakesTheOtherCallsSequenceNumber() throws IOException {
        Header other = new Header("get_table", TMessageType.CALL, 8);
        Reply shared = new Reply.Held(Message.applicationError(HEADER, 1, "unknown")).to(other);

        assertThat(sent(shared)).isEqualTo(bytesOf(Message.applicationError(other, 1, "unknown")));
        assertThat(shared.outcome()).isEqualTo(Outcome.APPLICATION_ERROR);
    }

    @Test
    void aSmallReplyIsEdited() throws IOException {
        assertThat(sent(arriving(result("before")).whenWhole(whole -> result("after"))))
                .isEqualTo(bytesOf(result("after")));
    }

    @Test
    void aReplyTooLargeToHoldIsSentUnedited() throws IOException {
        Message large = result("x".repeat(9 << 20));

        assertThat(sent(arriving(large).whenWhole(whole -> result("after")))).isEqualTo(bytesOf(large));
        assertThatThrownBy(() -> arriving(large).hold()).isInstanceOf(WireException.class);
    }
}
