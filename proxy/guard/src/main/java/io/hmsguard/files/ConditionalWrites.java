package io.hmsguard.files;

import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Options.CreateFileOptionKeys;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.AWSBadRequestException;
import org.apache.hadoop.fs.s3a.AWSUnsupportedFeatureException;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.RemoteFileChangedException;
import org.apache.hadoop.fs.s3a.S3AFileSystem;

/** Creates an object only if its name is free, by {@code If-None-Match}. A rename on S3 is a copy, which overwrites. */
final class ConditionalWrites {
    private static final String CONDITION = CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;
    private static final int CONFLICT = 409;
    private static final int MAX_CONFLICTS = 5;

    private ConditionalWrites() {}

    /** Some stores ignore the condition without a word, so it is tried on a hidden file of no value. */
    static void demand(S3AFileSystem bucket, Location folder) throws IOException {
        Location trial = folder.child(".trial." + UUID.randomUUID());
        if (!bucket.hasPathCapability(HadoopFileSystems.path(trial), CONDITION)) {
            throw refusal(Constants.FS_S3A_CONDITIONAL_CREATE_ENABLED + " is false");
        }
        try {
            create(bucket, trial, new byte[1]);
        } catch (AWSUnsupportedFeatureException e) {
            throw refusal("the S3 store rejects conditional writes (If-None-Match)");
        }
        boolean overwrote = create(bucket, trial, new byte[1]);
        bucket.delete(HadoopFileSystems.path(trial), false);
        if (overwrote) {
            throw refusal("the S3 store ignores conditional writes (If-None-Match)");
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
                // A write whose answer was lost is sent again, and then finds its own object.
                return bucket.getS3AInternals().getObjectMetadata(path).metadata().containsValue(writeId);
            } catch (AWSBadRequestException e) {
                // Amazon's store asks for another try when two writes to one name overlap.
                if (e.statusCode() != CONFLICT || attempt == MAX_CONFLICTS) {
                    throw e;
                }
            }
        }
    }
}
