package io.hmsguard.files;

import io.hmsguard.warehouse.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Options.CreateFileOptionKeys;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.AWSBadRequestException;
import org.apache.hadoop.fs.s3a.AWSUnsupportedFeatureException;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.RemoteFileChangedException;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.util.functional.FutureIO;

/** Creates an object only if its name is free, by {@code If-None-Match}. A rename on S3 is a copy, which overwrites. */
final class ConditionalWrites {
    private static final String CONDITION = CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;
    private static final int RACERS = 3;
    private static final int CONFLICT = 409;
    private static final int MAX_CONFLICTS = 5;

    private ConditionalWrites() {}

    /**
     * Some stores ignore the condition without a word, and some let overlapping writes both pass it. So several writers
     * race for a hidden file of no value.
     */
    static void demand(S3AFileSystem bucket, Location folder) throws IOException {
        Location trial = folder.child(".trial." + UUID.randomUUID());
        if (!bucket.hasPathCapability(HadoopFileSystems.path(trial), CONDITION)) {
            throw refusal(Constants.FS_S3A_CONDITIONAL_CREATE_ENABLED + " is false");
        }
        int winners = 0;
        IOException failure = null;
        try (WorkerPool threads = new WorkerPool("s3-trial", RACERS)) {
            for (CompletableFuture<Boolean> racer : Stream.generate(
                            () -> threads.submit(() -> create(bucket, trial, new byte[1])))
                    .limit(RACERS)
                    .toList()) {
                try {
                    winners += FutureIO.awaitFuture(racer) ? 1 : 0;
                } catch (IOException e) {
                    failure = e;
                }
            }
        }
        if (winners > 0) {
            bucket.delete(HadoopFileSystems.path(trial), false);
        }
        if (failure instanceof AWSUnsupportedFeatureException) {
            throw refusal("the S3 store rejects conditional writes (If-None-Match)");
        } else if (failure != null) {
            throw failure;
        } else if (winners > 1) {
            throw refusal("the S3 store does not enforce conditional writes (If-None-Match)");
        } else if (winners == 0) {
            throw new IOException("the S3 store refused a conditional write to a name that was free. Try again");
        }
    }

    private static IOException refusal(String cause) {
        return new IOException(cause + ", so one version could overwrite another. Keep the schemas on a store that has"
                + " such writes or on HDFS, or upload the file and set avro.schema.url yourself");
    }

    /** Returns false if the name is taken. */
    static boolean create(S3AFileSystem bucket, Location file, byte[] content) throws IOException {
        Path path = HadoopFileSystems.path(file);
        String writeId = UUID.randomUUID().toString();
        for (int attempt = 1; ; attempt++) {
            FSDataOutputStreamBuilder<?, ?> builder = bucket.createFile(path);
            builder.must(CONDITION, true).must(Constants.FS_S3A_CREATE_HEADER + ".hms-guard-write", writeId);
            try (OutputStream out = builder.build()) {
                out.write(content);
                return true;
            } catch (RemoteFileChangedException taken) {
                return wasWrittenBy(bucket, path, writeId);
            } catch (AWSBadRequestException e) {
                // Amazon's store asks for another try when two writes to one name overlap.
                if (e.statusCode() != CONFLICT || attempt == MAX_CONFLICTS) {
                    throw e;
                }
            }
        }
    }

    /** A write whose answer was lost is sent again, and then finds its own object. */
    private static boolean wasWrittenBy(S3AFileSystem bucket, Path path, String writeId) throws IOException {
        try {
            return bucket.getS3AInternals().getObjectMetadata(path).metadata().containsValue(writeId);
        } catch (FileNotFoundException withdrawn) {
            return false;
        }
    }
}
