package io.hmsguard.files;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.S3ListRequest;
import org.apache.hadoop.fs.s3a.S3ListResult;
import org.apache.hadoop.fs.s3a.impl.ErrorTranslation;
import org.apache.hadoop.fs.statistics.DurationTrackerFactory;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** S3A for one bucket, set to fail within seconds, and never to take a wrong endpoint for an empty folder. */
final class S3Bucket extends S3AFileSystem {
    /** S3A's own defaults suit a batch job, and keep trying for minutes. It accepts no timeout under 15 seconds. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "fs.s3a.attempts.maximum", "2",
            "fs.s3a.retry.limit", "1",
            "fs.s3a.retry.interval", "250ms",
            "fs.s3a.retry.throttle.limit", "2",
            "fs.s3a.connection.request.timeout", "15s",
            "fs.s3a.connection.establish.timeout", "15s",
            "fs.s3a.connection.timeout", "15s");

    /** A listing was answered with "not found". S3 gives an empty list for a folder that does not exist. */
    static final class NoListingException extends IOException {
        NoListingException(AwsServiceException cause) {
            super("a listing was answered with status 404", cause);
        }
    }

    private S3Bucket() {}

    static FileSystem open(URI bucket, Configuration site) throws IOException {
        if (bucket.getHost() == null) {
            throw new IOException(bucket + " has no bucket name that S3A can use. It takes letters, digits, - and .");
        }
        Configuration conf = new Configuration(site);
        DEFAULTS.forEach((key, value) -> {
            String[] sources = site.getPropertySources(key);
            if (sources == null || sources[0].equals("core-default.xml")) {
                conf.set(key, value);
            }
        });
        // The other streams are for large files, and need parts of the SDK that the release leaves out.
        conf.set("fs.s3a.bucket." + bucket.getHost() + ".input.stream.type", "classic");
        conf.set("fs.s3a.bucket." + bucket.getHost() + ".prefetch.enabled", "false");
        S3Bucket fileSystem = new S3Bucket();
        fileSystem.initialize(bucket, conf);
        return fileSystem;
    }

    @Override
    protected S3ListResult listObjects(S3ListRequest request, @Nullable DurationTrackerFactory trackers)
            throws IOException {
        return page(() -> super.listObjects(request, trackers));
    }

    @Override
    protected S3ListResult continueListObjects(
            S3ListRequest request, S3ListResult previous, DurationTrackerFactory trackers) throws IOException {
        return page(() -> super.continueListObjects(request, previous, trackers));
    }

    private static S3ListResult page(CallableRaisingIOE<S3ListResult> listing) throws IOException {
        try {
            return listing.apply();
        } catch (AwsServiceException e) {
            if (ErrorTranslation.isObjectNotFound(e)) {
                throw new NoListingException(e);
            }
            throw e;
        }
    }
}
