package io.hmsguard.freshness;

import static io.hmsguard.freshness.S3Events.aws;
import static io.hmsguard.freshness.S3Events.eventBridge;
import static io.hmsguard.freshness.S3Events.quoted;
import static io.hmsguard.freshness.S3Events.record;
import static io.hmsguard.freshness.S3Events.records;
import static io.hmsguard.freshness.S3Events.sns;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.warehouse.Location;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RollRequestTest {
    private static final String PUT = "ObjectCreated:Put";

    private static List<String> filesIn(String body) {
        return new RollRequest(body.getBytes(UTF_8))
                .files().stream()
                        .flatMap(file -> file.spellings().stream())
                        .filter(place -> place.scheme().equals("s3a"))
                        .map(Location::toString)
                        .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "aws:s3, t/h%3D5/a.avro, t/h=5/a.avro",
        "aws:s3, t/at%3D01+07%253A00/a%2Bb.avro, t/at=01 07%3A00/a+b.avro",
        "aws:s3, t/city%3DZ%C3%BCrich/a.avro, t/city=Zürich/a.avro",
        "minio:s3, t%2F2026%2F01%2Fa.avro, t/2026/01/a.avro",
        "ceph:s3, t/at=01 07%3A00/a+b.avro, t/at=01 07%3A00/a+b.avro",
        "ceph:s3, t/a%2Fb/a.avro, t/a%2Fb/a.avro",
        "other, t/share=100%/a.avro, t/share=100%/a.avro"
    })
    void aKeyIsReadAsItsSenderWroteIt(String source, String written, String key) {
        assertThat(filesIn(records(record(source, PUT, "lake", written)))).containsExactly("s3a://lake/" + key);
    }

    @Test
    void aKeyThatMayOrMayNotBeEncodedIsTakenBothWays() {
        assertThat(filesIn(eventBridge("Object Created", "lake", "t/at=07%3A00/a.avro")))
                .containsExactly("s3a://lake/t/at=07%3A00/a.avro", "s3a://lake/t/at=07:00/a.avro");
    }

    @Test
    void everyEnvelopeAndEveryKindOfChangeGivesTheFile() {
        String event = aws(PUT, "lake", "t/a");
        for (String body : List.of(
                sns(event),
                records("{\"Sns\": " + sns(event) + "}"),
                records("{\"body\": " + quoted(sns(event)) + "}"),
                sns(eventBridge("Object Deleted", "lake", "t/a")),
                aws("ObjectRemoved:DeleteMarkerCreated", "lake", "t/a"),
                aws("LifecycleExpiration:Delete", "lake", "t/a"),
                aws("s3:ObjectCreated:CompleteMultipartUpload", "lake", "t/a"),
                "{\"paths\": [\"s3://lake/t/a\"]}")) {
            assertThat(filesIn(body)).as(body).containsExactly("s3a://lake/t/a");
        }
    }

    @Test
    void whatChangesNoFileIsIgnoredAndNotRefused() {
        for (String body : List.of(
                S3Events.TEST_EVENT,
                sns(S3Events.TEST_EVENT),
                records(),
                "{\"Type\": \"UnsubscribeConfirmation\"}",
                aws("s3:ObjectAccessed:Get", "lake", "t/a"),
                aws("ObjectTagging:Put", "lake", "t/a"),
                eventBridge("Object ACL Updated", "lake", "t/a"),
                aws("s3:BucketCreated:*", "lake", ""),
                aws(PUT, "lake", "t/h%3D5/"),
                aws(PUT, "lake", "t/h%3D5_%24folder%24"),
                aws(PUT, "lake", "t/h%3D5/a%0Ab"))) {
            assertThat(filesIn(body)).as(body).isEmpty();
        }
    }

    @Test
    void anythingElseIsRefusedWithItsCause() {
        String event = record("aws:s3", PUT, "lake", "t/a");
        Map.of(
                        "{\"records\": []}",
                        "neither \"paths\" nor",
                        records("{\"dynamodb\": {}}"),
                        "must have \"s3\"",
                        aws(PUT, "lake/t", "a"),
                        "must have a \"name\"",
                        sns("hello"),
                        "in the envelope is not JSON",
                        sns(sns(sns(sns(records(event))))),
                        "more than 3 envelopes",
                        records(Collections.nCopies(1001, event).toArray(String[]::new)),
                        "at most 1,000",
                        "{\"Type\": \"SubscriptionConfirmation\", \"TopicArn\": \"arn:a; b\", \"Token\": \"c\"}",
                        "that SNS gave it")
                .forEach(
                        (body, cause) -> assertThatThrownBy(() -> filesIn(body)).hasMessageContaining(cause));
    }
}
