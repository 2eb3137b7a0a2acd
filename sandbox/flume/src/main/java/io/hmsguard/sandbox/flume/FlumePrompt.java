package io.hmsguard.sandbox.flume;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.flume.EventDeliveryException;
import org.apache.flume.api.RpcClient;
import org.apache.flume.api.RpcClientFactory;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.node.Application;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Runs Flume's own main class on {@code flume.conf}, and sends an event to its Avro source for each line of input:
 * a time, a schema URL and a datum in JSON, with tabs between them. Arguments: the source's port.
 */
public final class FlumePrompt {
    private FlumePrompt() {}

    public static void main(String[] args) throws IOException {
        Application.main(new String[] {"--name", "a1", "--conf-file", "flume.conf", "--no-reload-conf"});
        SqlPrompt.serve(line -> {
            String[] parts = line.split("\t", 3);
            send(Integer.parseInt(args[0]), parts[0], parts[1], parts[2]);
            return List.of();
        });
    }

    private static void send(int port, String timestamp, String schemaUrl, String json)
            throws IOException, EventDeliveryException {
        Path file = new Path(schemaUrl);
        Schema schema;
        try (InputStream in = file.getFileSystem(new Configuration()).open(file)) {
            schema = new Schema.Parser().parse(in);
        }
        Object datum =
                new GenericDatumReader<>(schema).read(null, DecoderFactory.get().jsonDecoder(schema, json));
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        new GenericDatumWriter<>(schema).write(datum, EncoderFactory.get().directBinaryEncoder(body, null));
        RpcClient client = RpcClientFactory.getDefaultInstance("127.0.0.1", port);
        try {
            client.append(EventBuilder.withBody(
                    body.toByteArray(),
                    Map.of(
                            "timestamp",
                            timestamp,
                            "flume.avro.schema.url",
                            schemaUrl,
                            "schemaVersion",
                            file.getName().replace(".avsc", ""))));
        } finally {
            client.close();
        }
    }
}
