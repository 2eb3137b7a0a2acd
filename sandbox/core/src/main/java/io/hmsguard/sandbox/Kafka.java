package io.hmsguard.sandbox;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

/** A real Kafka broker in a child JVM, on free loopback ports. A topic is created by its first message. */
public final class Kafka implements AutoCloseable {
    private final Scratch scratch = Scratch.create("kafka");
    private final int port = Loopback.freePort();
    private final Child child;
    private final Prompt prompt;

    public Kafka() throws IOException {
        int controllerPort = Loopback.freePort();
        while (controllerPort == port) {
            controllerPort = Loopback.freePort();
        }
        child = Child.startPiped(
                        Child.jvm(
                                Child.thisJava(),
                                "sandbox/kafka",
                                scratch.path(),
                                Metastore.QUICK_START,
                                "io.hmsguard.sandbox.kafka.KafkaPrompt",
                                Integer.toString(port),
                                Integer.toString(controllerPort)),
                        scratch.path().resolve("kafka.log"))
                .awaitPort(port);
        prompt = new Prompt(child);
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    /** Returns once the broker has them all. An empty one is sent as a tombstone. */
    public void send(String topic, List<byte[]> messages) throws IOException {
        prompt.rows(messages.stream()
                .map(Base64.getEncoder()::encodeToString)
                .collect(Collectors.joining(" ", topic + " ", "")));
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
