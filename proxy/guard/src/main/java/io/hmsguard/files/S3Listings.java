package io.hmsguard.files;

import com.google.common.base.CharMatcher;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.s3a.Invoker;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.S3ARetryPolicy;
import org.apache.hadoop.fs.s3a.S3ListRequest;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.ListObjectsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** The listings that S3 has and Hadoop's file system interface lacks. Both rely on S3 sorting its keys. */
public final class S3Listings {
    /** AWS gives at most this many entries for one request. */
    public static final int PAGE = 1000;

    /** The subfolders in one page of a listing, and whether more entries follow. */
    public record SubfolderPage(List<String> names, boolean hasMore) {}

    private final S3AFileSystem files;

    private S3Listings(S3AFileSystem files) {
        this.files = files;
    }

    /** Returns nothing for another file system, or for an S3 Express bucket, whose listings have no order. */
    public static Optional<S3Listings> of(FileSystem files) {
        return files instanceof S3AFileSystem s3a
                        && !s3a.getUri().getAuthority().endsWith("--x-s3")
                ? Optional.of(new S3Listings(s3a))
                : Optional.empty();
    }

    /** Lists all objects below the folder, a page for each request, with a folder's marker as a folder. */
    public RemoteIterator<? extends FileStatus> everythingBelow(Path folder) throws IOException {
        return files.listFilesAndEmptyDirectories(folder, true);
    }

    /** Lists one page of the folder, from that name on, in one request. The name may be empty. */
    @SuppressWarnings("try") // S3A's audit log names the open span.
    public SubfolderPage subfoldersFrom(Path folder, String name) throws IOException {
        String key = files.pathToKey(folder);
        String prefix = key.isEmpty() ? "" : key + "/";
        try (AuditSpan span = files.createSpan("op_list_status", key, null)) {
            S3ListRequest request = files.createListObjectsRequest(prefix, "/");
            return new Invoker(new S3ARetryPolicy(files.getConf()), Invoker.NO_OP)
                    .retry("listStatus", folder.toString(), true, () -> send(request, prefix, name));
        } catch (FileNotFoundException e) {
            throw e.getCause() instanceof AwsServiceException answer ? new S3Bucket.NoListingException(answer) : e;
        }
    }

    private SubfolderPage send(S3ListRequest request, String prefix, String name) {
        S3Client client = files.getS3AInternals().getAmazonS3Client("to list a folder from a name on");
        String after = name.isEmpty() ? null : prefix + name;
        if (request.isV1()) {
            ListObjectsResponse reply = client.listObjects(
                    request.getV1().copy(it -> it.maxKeys(PAGE).marker(after)));
            return page(prefix, reply.commonPrefixes(), Boolean.TRUE.equals(reply.isTruncated()));
        }
        ListObjectsV2Response reply =
                client.listObjectsV2(request.getV2().copy(it -> it.maxKeys(PAGE).startAfter(after)));
        return page(prefix, reply.commonPrefixes(), Boolean.TRUE.equals(reply.isTruncated()));
    }

    private static SubfolderPage page(String prefix, List<CommonPrefix> folders, boolean hasMore) {
        return new SubfolderPage(
                folders.stream()
                        .map(folder ->
                                CharMatcher.is('/').trimFrom(folder.prefix().substring(prefix.length())))
                        .filter(name -> !name.isEmpty())
                        .toList(),
                hasMore);
    }
}
