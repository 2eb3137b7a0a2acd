package io.hmsguard.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.Uninterruptibles;
import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.SeaweedFS;
import io.hmsguard.testing.ScriptedS3;
import io.hmsguard.warehouse.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.exception.SdkClientException;

/** What the guard makes of a store's answers. */
@Timeout(60)
class S3BucketTest extends WithS3Settings {
    private static final Location FILE = at("s3a://lake/schemas/1.avsc");

    private ScriptedS3 store;
    private Map<String, String> coreSite;

    @BeforeEach
    void startStore() throws IOException {
        store = new ScriptedS3();
        store.objects.put("schemas/1.avsc", "one");
        coreSite = SeaweedFS.hadoopSettings(store.port());
    }

    @AfterEach
    void stopStore() {
        store.close();
    }

    private String failureOfListing() throws Exception {
        HadoopFileSystems hadoop = hadoop(coreSite);
        Throwable failure =
                catchThrowable(() -> hadoop.fileSystem(FILE).listStatus(HadoopFileSystems.path(FILE.parent())));
        assertThat(failure).isInstanceOf(IOException.class).isNotInstanceOf(FileNotFoundException.class);
        return FailureText.describe(failure);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            403 | AccessDenied                 | refused the credentials for this path (AccessDenied)
            400 | ExpiredToken                 | refused the credentials (ExpiredToken). Renew
            403 | RequestTimeTooSkewed         | clock
            400 | AuthorizationHeaderMalformed | Set fs.s3a.endpoint.region
            404 | NoSuchBucket                 | no bucket "lake"
            404 | ''                           | answers "not found" as no S3 store would
            500 | InternalError                | failed the request (InternalError)
            503 | SlowDown                     | throttling
            """)
    void anErrorIsExplainedAfterAFewTriesAndNeverQuoted(int status, String code, String text) throws Exception {
        store.fail(code, request -> status);

        assertThat(failureOfListing()).contains(text).doesNotContain(ScriptedS3.MESSAGE);
        assertThat(store.methods).hasSizeLessThan(10);
    }

    @Test
    void briefThrottlingIsWaitedOut() throws Exception {
        AtomicInteger left = new AtomicInteger(3);
        store.fail("SlowDown", request -> left.getAndDecrement() > 0 ? 503 : 0);

        assertThat(new SmallFiles(hadoop(coreSite), 10).read(FILE, AllowedRoots.ANYWHERE))
                .asString()
                .isEqualTo("one");
    }

    @Test
    void missingKeysAndAProviderOfTheOldSdkAreExplained() throws Exception {
        coreSite.remove("fs.s3a.secret.key");
        assertThat(failureOfListing()).startsWith("no credentials for S3 were found. Set fs.s3a.access.key");

        coreSite.put("fs.s3a.aws.credentials.provider", "com.amazonaws.auth.PropertiesFileCredentialsProvider");
        assertThat(failureOfListing()).contains("PropertiesFileCredentialsProvider", "version 2 of the AWS SDK");
        assertThat(store.methods).isEmpty();
    }

    @Test
    void onlyAMissingObjectIsNotFound() throws Exception {
        SmallFiles files = new SmallFiles(hadoop(coreSite), 10);
        assertThat(FailureText.describe(
                        catchThrowable(() -> files.read(FILE.parent().child("2.avsc"), AllowedRoots.ANYWHERE))))
                .isEqualTo("there is no such file");

        store.fail("", request -> 404);
        assertThat(FailureText.describe(catchThrowable(() -> files.read(FILE, AllowedRoots.ANYWHERE))))
                .contains("Check fs.s3a.endpoint");
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a", "s3", "s3n"})
    void aRecheckTakesOneRequestAndSeesAChangeOfTheSameLengthAndSecond(String scheme) throws Exception {
        Location file = at(scheme + "://lake/schemas/1.avsc");
        coreSite.put("fs.s3a.input.stream.type", "analytics");
        SmallFiles files = new SmallFiles(hadoop(coreSite), 10);
        String stamp = files.readIfChanged(file, AllowedRoots.ANYWHERE, "")
                .orElseThrow()
                .stamp();
        store.methods.clear();

        assertThat(files.readIfChanged(file, AllowedRoots.ANYWHERE, stamp)).isEmpty();
        assertThat(store.methods).containsExactly("HEAD");

        store.objects.put("schemas/1.avsc", "two");
        assertThat(files.readIfChanged(file, AllowedRoots.ANYWHERE, stamp)
                        .orElseThrow()
                        .bytes())
                .asString()
                .isEqualTo("two");
    }

    @Test
    void theSitesOwnRetriesAndTimeoutsWin() throws Exception {
        coreSite.put("fs.s3a.retry.limit", "9");
        coreSite.put("fs.s3a.bucket.lake.connection.request.timeout", "40s");

        Configuration used = hadoop(coreSite).fileSystem(FILE).getConf();

        assertThat(used.get("fs.s3a.retry.limit")).isEqualTo("9");
        assertThat(used.get("fs.s3a.connection.request.timeout")).isEqualTo("40s");
        assertThat(used.get("fs.s3a.connection.timeout")).isEqualTo("15s");
    }

    @Test
    void aBucketNameThatS3aCannotTakeIsExplained() {
        assertThatThrownBy(() -> hadoop(coreSite).fileSystem(at("s3a://my_lake/a")))
                .hasMessageContaining("s3a://my_lake/ has no bucket name");
    }

    @Test
    void aStoreThatChecksTheConditionBeforeTheUploadEndsIsFoundOut() throws Exception {
        CountDownLatch overlap = new CountDownLatch(2);
        store.fail("PreconditionFailed", request -> {
            if (!request.getRequestHeaders().containsKey("If-None-Match")) {
                return 0;
            }
            boolean taken =
                    store.objects.containsKey(request.getRequestURI().getPath().replace("/lake/", ""));
            overlap.countDown();
            return Uninterruptibles.awaitUninterruptibly(overlap, Duration.ofSeconds(10)) && taken ? 412 : 0;
        });

        assertThatThrownBy(() -> NewFiles.demandSupport(hadoop(coreSite), FILE.parent()))
                .hasMessageContaining("does not enforce conditional writes");
        assertThat(store.objects).containsOnlyKeys("schemas/1.avsc");
    }

    @Test
    void anEndpointThatSpeaksNoTlsIsExplained() throws Exception {
        try (LoopbackServer plain = new LoopbackServer(socket -> {
            socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        })) {
            coreSite.put("fs.s3a.endpoint", "https://127.0.0.1:" + plain.port());

            assertThat(failureOfListing()).contains("TLS with the S3 endpoint failed", "Check the scheme");
        }
    }

    @Test
    void anUnknownHostPointsToThePathStyle() {
        Throwable failure = SdkClientException.create("unsent", new UnknownHostException("lake.store: not known"));

        assertThat(FailureText.describe(new IOException(failure)))
                .contains("(unknown host lake.store)", "fs.s3a.path.style.access=true");
    }

    @Test
    void aWriteThatOverlapsAnotherIsTriedAgain() throws Exception {
        AtomicInteger left = new AtomicInteger(2);
        store.fail("ConditionalRequestConflict", request -> left.getAndDecrement() > 0 ? 409 : 0);

        assertThat(NewFiles.create(hadoop(coreSite), FILE.parent().child("2.avsc"), new byte[1]))
                .isTrue();
        assertThat(store.objects).containsKey("schemas/2.avsc");
    }
}
