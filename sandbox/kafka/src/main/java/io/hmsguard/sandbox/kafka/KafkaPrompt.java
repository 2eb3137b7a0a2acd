package io.hmsguard.sandbox.kafka;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;

/**
 * A Kafka broker that is its own controller, on loopback, in the working folder. Arguments: the broker's port and the
 * controller's. Each line of input is a topic and then messages in base64, with spaces between them. An empty message
 * is sent as a tombstone.
 */
public final class KafkaPrompt {
    private KafkaPrompt() {}

    public static void main(String[] args) throws IOException {
        String broker = "127.0.0.1:" + args[0];
        start(broker, "127.0.0.1:" + args[1]);
        // One request at a time: with more, a topic that is still being created can see them out of sequence.
        Map<String, Object> settings = Map.of("bootstrap.servers", broker, "max.in.flight.requests.per.connection", 1);
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            SqlPrompt.serve(line -> {
                List<String> words = List.of(line.split(" ", -1));
                send(producer, words.get(0), words.subList(1, words.size()));
                return List.of();
            });
        }
    }

    private static void start(String broker, String controller) throws IOException {
        Properties settings = new Properties();
        settings.setProperty("process.roles", "broker,controller");
        settings.setProperty("node.id", "1");
        settings.setProperty("listeners", "PLAINTEXT://" + broker + ",CONTROLLER://" + controller);
        settings.setProperty("controller.listener.names", "CONTROLLER");
        settings.setProperty("controller.quorum.voters", "1@" + controller);
        settings.setProperty("log.dirs", Path.of("data").toAbsolutePath().toString());
        settings.setProperty("offsets.topic.replication.factor", "1");
        settings.setProperty("offsets.topic.num.partitions", "1");
        settings.setProperty("group.initial.rebalance.delay.ms", "0");
        // A busy machine must not get the only broker fenced.
        settings.setProperty("broker.session.timeout.ms", "120000");
        try (Writer file = Files.newBufferedWriter(Path.of("server.properties"))) {
            settings.store(file, null);
        }
        String[] format = {"format", "--config", "server.properties", "--cluster-id=" + Uuid.randomUuid()};
        if (StorageTool.execute(format, System.err) != 0) {
            throw new IOException("Kafka could not format its folder");
        }
        new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
    }

    private static void send(Producer<byte[], byte[]> producer, String topic, List<String> messages)
            throws InterruptedException, ExecutionException {
        List<Future<RecordMetadata>> receipts = new ArrayList<>();
        for (String message : messages) {
            byte[] value = message.isEmpty() ? null : Base64.getDecoder().decode(message);
            receipts.add(producer.send(new ProducerRecord<>(topic, value)));
        }
        for (Future<RecordMetadata> receipt : receipts) {
            receipt.get();
        }
    }
}
