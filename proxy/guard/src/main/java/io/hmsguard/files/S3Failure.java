package io.hmsguard.files;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.apache.hadoop.fs.s3a.CredentialInitializationException;
import org.apache.hadoop.fs.s3a.HttpChannelEOFException;
import org.apache.hadoop.fs.s3a.UnknownStoreException;
import org.apache.hadoop.fs.s3a.impl.InstantiationIOException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * Why a request to S3 failed, and what to do about it. The text is the same at each attempt, since it has no request
 * id. It never quotes the store's own message, which may repeat the signed request and its token.
 *
 * @param isOfWholeBucket whether a request for any other path would fail too
 */
public record S3Failure(String cause, String remedy, boolean isOfWholeBucket) {
    private static final String KEYS =
            "fs.s3a.access.key and fs.s3a.secret.key in the core-site.xml of hadoop.conf-dir";
    private static final String ENDPOINT = "fs.s3a.endpoint in the core-site.xml of hadoop.conf-dir";
    private static final Set<String> WRONG_KEYS = Set.of("InvalidAccessKeyId", "SignatureDoesNotMatch");
    private static final Set<String> WRONG_TOKEN = Set.of("ExpiredToken", "InvalidToken", "TokenRefreshRequired");
    private static final Set<String> WRONG_REGION =
            Set.of("AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "PermanentRedirect");

    /** Returns nothing if the failure is not S3's, or if it is only that there is no such file. */
    public static Optional<S3Failure> of(Throwable failure) {
        List<Throwable> chain = Throwables.getCausalChain(failure);
        for (Throwable link : chain) {
            if (link instanceof S3Bucket.NoListingException) {
                return Optional.of(new S3Failure(
                        "the S3 endpoint answers \"not found\" as no S3 store would",
                        "Check " + ENDPOINT + ", and fs.s3a.path.style.access",
                        true));
            } else if (link instanceof UnknownStoreException missing) {
                return Optional.of(new S3Failure(
                        "the S3 store has no bucket " + bucketOf(missing),
                        "Correct the name, create the bucket, or check " + ENDPOINT,
                        true));
            } else if (link instanceof CredentialInitializationException) {
                return Optional.of(new S3Failure(
                        "no credentials for S3 were found",
                        "Set " + KEYS + ", or check fs.s3a.aws.credentials.provider",
                        true));
            } else if (link instanceof InstantiationIOException unusable) {
                return Optional.of(new S3Failure(
                        "S3A cannot use the class " + unusable.getClassname() + " of " + unusable.getKey(),
                        "Name one for version 2 of the AWS SDK, check its settings, or add its jar to HMS_GUARD_CLASSPATH",
                        true));
            } else if (link instanceof AwsServiceException answer) {
                return ofAnswer(answer);
            } else if (link instanceof HttpChannelEOFException) {
                return ofClosedConnection();
            } else if (link instanceof SdkClientException unsent) {
                return ofConnection(unsent);
            }
        }
        return Optional.empty();
    }

    private static String bucketOf(UnknownStoreException missing) {
        String bucket = missing.getPath().toUri().getAuthority();
        return bucket == null ? "of that name" : '"' + bucket + '"';
    }

    private static Optional<S3Failure> ofAnswer(AwsServiceException answer) {
        int status = answer.statusCode();
        String code = codeOf(answer);
        String said = " (" + (code.isEmpty() ? "status " + status : code) + ")";
        if (WRONG_KEYS.contains(code)) {
            return wide("the S3 store refused the credentials" + said, "Check " + KEYS);
        } else if (WRONG_TOKEN.contains(code)) {
            return wide("the S3 store refused the credentials" + said, "Renew them, or use a provider that does");
        } else if (code.equals("RequestTimeTooSkewed")) {
            return wide("the S3 store's clock is far from this machine's", "Set the clock that is wrong");
        } else if (WRONG_REGION.contains(code) || status == 301) {
            return wide("the S3 bucket is in another region" + said, "Set fs.s3a.endpoint.region to the bucket's");
        }
        return switch (status) {
            // The answer to a HEAD has no code, so wrong keys look like a missing right.
            case 401, 403 ->
                Optional.of(new S3Failure(
                        "the S3 store refused the credentials for this path" + said,
                        "Check " + KEYS + ", and what the bucket allows them",
                        false));
            case 404 -> Optional.empty();
            case 429, 503 ->
                Optional.of(new S3Failure(
                        "the S3 store is throttling requests, or is out of service" + said, "Try again later", false));
            default ->
                Optional.of(new S3Failure(
                        "the S3 store failed the request" + said,
                        "See the store's log, and check the fs.s3a settings in hadoop.conf-dir",
                        false));
        };
    }

    private static String codeOf(AwsServiceException answer) {
        String code = answer.awsErrorDetails() == null
                ? null
                : answer.awsErrorDetails().errorCode();
        return code != null && code.matches("[A-Za-z][\\w.]{0,60}") ? code : "";
    }

    private static Optional<S3Failure> ofConnection(SdkClientException failure) {
        String unreachable = "the S3 endpoint cannot be reached";
        String remedy = "Check that the store is up, and " + ENDPOINT;
        if (failure instanceof ApiCallTimeoutException || failure instanceof ApiCallAttemptTimeoutException) {
            return wide(unreachable + " (no answer in time)", remedy);
        }
        for (Throwable link : Throwables.getCausalChain(failure)) {
            String detail = Ascii.truncate(Objects.requireNonNullElse(link.getMessage(), "no answer"), 120, "...");
            if (link instanceof UnknownHostException) {
                return wide(
                        unreachable + " (unknown host " + detail.replaceFirst(":.*", "") + ")",
                        "Check " + ENDPOINT + ". Most stores but Amazon's need fs.s3a.path.style.access=true");
            } else if (link instanceof SSLException) {
                return wide(
                        "TLS with the S3 endpoint failed (" + detail + ")",
                        "Check the scheme of fs.s3a.endpoint, and that Java trusts the store's certificate");
            } else if (link instanceof IOException) {
                return wide(unreachable + " (" + detail.replaceFirst(" \\[[^]]*] failed", "") + ")", remedy);
            }
        }
        return Optional.empty();
    }

    /** S3A leaves the SDK's exception out of this one. */
    private static Optional<S3Failure> ofClosedConnection() {
        return wide(
                "the S3 endpoint cannot be reached (it closed the connection)",
                "Check that the store is up, and " + ENDPOINT);
    }

    private static Optional<S3Failure> wide(String cause, String remedy) {
        return Optional.of(new S3Failure(cause, remedy, true));
    }

    /** Returns one line, with no full stop at its end. */
    public String text() {
        return cause + ". " + remedy;
    }
}
