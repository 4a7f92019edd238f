package forager.storage.s3;

import forager.core.ForagerException;
import forager.core.Secret;
import forager.core.storage.S3Settings;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;

/** Sets up the SDK's client so that other vendors' stores accept its requests too. */
final class S3Clients {
    /** How often a request is sent, or a download resumed in one place, before it counts as failed. */
    static final int ATTEMPTS = 5;

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration SILENCE_TIMEOUT = Duration.ofSeconds(60);

    private S3Clients() {}

    static S3Client of(S3Settings settings) {
        boolean custom = settings.endpointInUse().isPresent();
        return S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(CONNECT_TIMEOUT)
                        .socketTimeout(SILENCE_TIMEOUT))
                .endpointOverride(settings.endpoint() == null ? null : URI.create(settings.endpoint()))
                .region(region(settings))
                .crossRegionAccessEnabled(!custom)
                .forcePathStyle(Objects.requireNonNullElse(settings.pathStyle(), custom))
                .credentialsProvider(credentials(settings.keys()))
                // Ceph, MinIO, OSS and R2 each refuse some of the SDK's newer checksums, or its chunked bodies.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .overrideConfiguration(client -> client.addExecutionInterceptor(new WholeAnswers())
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .circuitBreakerEnabled(false)
                                .build()))
                .build();
    }

    /** The machine's own region is not looked up: Amazon redirects to the bucket's, and other stores seldom care. */
    static Region region(S3Settings settings) {
        if (settings.region() != null) {
            return Region.of(settings.region());
        }
        try {
            return new AwsRegionProviderChain(new SystemSettingsRegionProvider(), new AwsProfileRegionProvider())
                    .getRegion();
        } catch (SdkClientException e) {
            return Region.US_EAST_1;
        }
    }

    static AwsCredentialsProvider credentials(S3Settings.@Nullable Keys keys) {
        if (keys == null) {
            return new AmbientCredentials(DefaultCredentialsProvider.builder().build());
        }
        String id = keys.accessKey().reveal();
        String secret = keys.secretKey().reveal();
        return StaticCredentialsProvider.create(
                keys.sessionToken().equals(Secret.NONE)
                        ? AwsBasicCredentials.create(id, secret)
                        : AwsSessionCredentials.create(
                                id, secret, keys.sessionToken().reveal()));
    }

    /** The SDK's own search for keys, with a failure that is not taken for the network's. */
    private record AmbientCredentials(DefaultCredentialsProvider chain)
            implements AwsCredentialsProvider, AutoCloseable {
        @Override
        public AwsCredentials resolveCredentials() {
            try {
                return chain.resolveCredentials();
            } catch (SdkClientException e) {
                throw ForagerException.invalid(
                        "There are no keys for S3 in `warehouse.s3`, in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or in"
                                + " ~/.aws, and this machine or pod gave no role. Set `access-key` and `secret-key`.",
                        e);
            }
        }

        @Override
        public void close() {
            chain.close();
        }
    }
}
