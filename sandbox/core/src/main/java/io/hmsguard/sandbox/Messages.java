package io.hmsguard.sandbox;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializable;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;

/** Whole Thrift messages as bytes, by Thrift's own encoder. */
public final class Messages {
    /** Writes a message's body. */
    public interface Body {
        void write(TProtocol out) throws TException;
    }

    private Messages() {}

    public static byte[] encode(TMessage header, Body body) throws TException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        TProtocol out = new TBinaryProtocol(new MessageStream(InputStream.nullInputStream(), bytes));
        out.writeMessageBegin(header);
        body.write(out);
        return bytes.toByteArray();
    }

    public static byte[] call(String method, TSerializable args) throws TException {
        return encode(new TMessage(method, TMessageType.CALL, 1), args::write);
    }

    public static byte[] reply(byte[] request, byte type, Body body) throws TException {
        TMessage call = header(request);
        return encode(new TMessage(call.name, type, call.seqid), body);
    }

    public static TMessage header(byte[] message) throws TException {
        return open(message).readMessageBegin();
    }

    public static <T extends TSerializable> T body(byte[] message, T empty) throws TException {
        TProtocol in = open(message);
        in.readMessageBegin();
        empty.read(in);
        return empty;
    }

    static TProtocol open(byte[] message) {
        return new TBinaryProtocol(
                new MessageStream(new ByteArrayInputStream(message), OutputStream.nullOutputStream()));
    }
}
