package io.hmsguard.freshness;

import com.fasterxml.jackson.databind.node.TextNode;

/** Event notifications in the forms of their senders. Keys are as they stand in the message. */
final class S3Events {
    static final String TEST_EVENT = """
            {"Service": "Amazon S3", "Event": "s3:TestEvent", "Time": "2026-01-01T07:00:00.000Z", "Bucket": "lake"}""";

    private S3Events() {}

    static String record(String source, String event, String bucket, String key) {
        return """
                {"eventVersion": "2.1", "eventSource": "%s", "awsRegion": "eu-west-1",
                 "eventTime": "2026-01-01T07:00:00.000Z", "eventName": "%s",
                 "s3": {"s3SchemaVersion": "1.0", "bucket": {"name": "%s"},
                        "object": {"key": "%s", "size": 4, "sequencer": "0A"}}}""".formatted(source, event, bucket, key);
    }

    static String records(String... records) {
        return "{\"Records\": [" + String.join(",", records) + "]}";
    }

    static String aws(String event, String bucket, String key) {
        return records(record("aws:s3", event, bucket, key));
    }

    static String eventBridge(String type, String bucket, String key) {
        return """
                {"version": "0", "detail-type": "%s", "source": "aws.s3", "region": "eu-west-1",
                 "detail": {"bucket": {"name": "%s"}, "object": {"key": "%s"}, "reason": "PutObject"}}""".formatted(type, bucket, key);
    }

    static String sns(String message) {
        return "{\"Type\": \"Notification\", \"Subject\": \"Amazon S3 Notification\", \"Message\": " + quoted(message)
                + "}";
    }

    static String quoted(String text) {
        return TextNode.valueOf(text).toString();
    }
}
