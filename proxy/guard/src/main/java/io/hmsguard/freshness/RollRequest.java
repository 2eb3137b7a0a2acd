package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.config.Values;
import io.hmsguard.warehouse.Location;
import io.javalin.http.BadRequestResponse;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/rolls}: a list of paths, or an S3 event notification, bare or in the envelope of
 * EventBridge, SNS or SQS. An event is only a hint to list a folder, so a creation and a removal are alike, and their
 * order does not matter.
 */
final class RollRequest {
    private static final int MAX_FILES = 1000;
    private static final int MAX_ENVELOPES = 3;
    private static final String REMEDY = " Send {\"paths\": [\"hdfs://...\"]}, or an S3 event notification.";

    /** An event names no scheme, and a table's location may have any of these. */
    private static final List<String> S3_SCHEMES = List.of("s3a", "s3", "s3n");

    /** These events leave an object's bytes as they are. */
    private static final Pattern NO_CHANGE = Pattern.compile("(?i)Accessed|Tagging|Tags|Acl");

    /** A key with these and no bare equals sign has been encoded, since Hive leaves the one after a column as it is. */
    private static final Pattern SURELY_ENCODED = Pattern.compile("(?i)%3D|%2F");

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** A file, by each location that it may have in the metastore. It has none if it is to be ignored. */
    record AnnouncedFile(List<Location> spellings) {
        static final AnnouncedFile IGNORED = new AnnouncedFile(List.of());
    }

    /** SNS delivers nothing until someone has confirmed the subscription with this token. */
    record SnsSubscription(String topic, String token) {}

    private final List<AnnouncedFile> files = new ArrayList<>();
    private @Nullable SnsSubscription subscription;

    /** Throws {@link BadRequestResponse} for a body of no known form. */
    RollRequest(byte[] body) {
        JsonNode message = parse(body, "The body");
        if (message.has("paths")) {
            readPaths(message.path("paths"));
        } else {
            readMessage(message, 0);
        }
    }

    List<AnnouncedFile> files() {
        return files;
    }

    Optional<SnsSubscription> subscription() {
        return Optional.ofNullable(subscription);
    }

    private static JsonNode parse(byte[] text, String what) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new BadRequestResponse(what + " is not JSON." + REMEDY);
        }
    }

    private void readPaths(JsonNode paths) {
        if (!paths.isArray() || !paths.valueStream().allMatch(JsonNode::isTextual)) {
            throw new BadRequestResponse("\"paths\" must be a list of strings." + REMEDY);
        }
        paths.forEach(path -> add(fileAt(Stream.of(path.asText()))));
    }

    private void readMessage(JsonNode message, int envelopes) {
        String snsType = message.path("Type").asText();
        if (envelopes > MAX_ENVELOPES) {
            throw new BadRequestResponse("The event is in more than " + MAX_ENVELOPES + " envelopes.");
        } else if (message.path("Records").isArray()) {
            message.path("Records").forEach(record -> readRecord(record, envelopes));
        } else if (message.path("source").asText().equals("aws.s3")) {
            addObject(message.path("detail-type").asText(), message.path("detail"), false);
        } else if (snsType.equals("Notification")) {
            readEnclosed(message.path("Message"), envelopes);
        } else if (snsType.equals("SubscriptionConfirmation")) {
            subscription = subscriptionIn(message);
        } else if (!snsType.equals("UnsubscribeConfirmation")
                && !message.path("Event").asText().equals("s3:TestEvent")) {
            throw new BadRequestResponse("The body has neither \"paths\" nor a list of \"Records\"." + REMEDY);
        }
    }

    private void readRecord(JsonNode record, int envelopes) {
        if (record.path("s3").isObject()) {
            addObject(
                    record.path("eventName").asText(),
                    record.path("s3"),
                    record.path("eventSource").asText().equals("ceph:s3"));
        } else if (record.has("Sns")) {
            readEnclosed(record.path("Sns").path("Message"), envelopes);
        } else if (record.has("body")) {
            readEnclosed(record.path("body"), envelopes);
        } else {
            throw new BadRequestResponse(
                    "Each of \"Records\" must have \"s3\", with the bucket and the object." + REMEDY);
        }
    }

    private void readEnclosed(JsonNode text, int envelopes) {
        readMessage(parse(text.asText().getBytes(UTF_8), "The message in the envelope"), envelopes + 1);
    }

    /** The parts go into a command for the admin, so they may hold only what SNS puts in them. */
    private static SnsSubscription subscriptionIn(JsonNode message) {
        String topic = message.path("TopicArn").asText();
        String token = message.path("Token").asText();
        if (!topic.matches("arn:[\\w:.-]{1,400}") || !token.matches("\\w{1,1000}")) {
            throw new BadRequestResponse(
                    "A subscription's confirmation must have the \"TopicArn\" and \"Token\" that SNS gave it.");
        }
        return new SnsSubscription(topic, token);
    }

    private void addObject(String event, JsonNode subject, boolean isPlainKey) {
        String bucket = subject.path("bucket").path("name").asText("");
        String key = subject.path("object").path("key").asText("");
        if (!bucket.matches("[\\w.-]+")) {
            throw new BadRequestResponse(
                    "An event's \"bucket\" must have a \"name\" of letters, digits, dots and dashes.");
        } else if (NO_CHANGE.matcher(event).find()) {
            add(AnnouncedFile.IGNORED);
            return;
        }
        add(fileAt((isPlainKey ? Stream.of(key) : readingsOf(key))
                .filter(name -> !name.isEmpty() && !name.endsWith("/") && !name.endsWith("_$folder$"))
                .map(name -> "s3a://" + bucket + "/" + name)));
    }

    /** AWS and MinIO encode a key as a form does, and Ceph does not. In doubt, both folders are listed. */
    private static Stream<String> readingsOf(String key) {
        try {
            String decoded = URLDecoder.decode(key, UTF_8);
            return !key.contains("=") && SURELY_ENCODED.matcher(key).find()
                    ? Stream.of(decoded)
                    : Stream.of(key, decoded).distinct();
        } catch (IllegalArgumentException notEncoded) {
            return Stream.of(key);
        }
    }

    private static AnnouncedFile fileAt(Stream<String> urls) {
        return new AnnouncedFile(urls.flatMap(url -> Location.parse(url).stream())
                .flatMap(place -> S3_SCHEMES.contains(place.scheme())
                        ? S3_SCHEMES.stream().map(scheme -> new Location(scheme, place.authority(), place.path(), ""))
                        : Stream.of(place))
                .toList());
    }

    private void add(AnnouncedFile file) {
        if (files.size() == MAX_FILES) {
            throw new BadRequestResponse("Send at most " + Values.format(MAX_FILES) + " paths or events at once.");
        }
        files.add(file);
    }
}
