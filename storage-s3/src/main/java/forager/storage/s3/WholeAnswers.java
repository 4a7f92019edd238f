package forager.storage.s3;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;

/** Has a request sent again if the XML of its answer breaks off. The SDK would give up on half of it, and take none for success. */
final class WholeAnswers implements ExecutionInterceptor {
    private static final Set<String> ANSWERED_IN_XML =
            Set.of("ListObjectsV2", "ListMultipartUploads", "CreateMultipartUpload", "CompleteMultipartUpload");

    @Override
    public Optional<InputStream> modifyHttpResponseContent(
            Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
        if (!context.httpResponse().isSuccessful()
                || !ANSWERED_IN_XML.contains(attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME))) {
            return context.responseBody();
        }
        long announced = context.httpResponse()
                .firstMatchingHeader("Content-Length")
                .filter(length -> length.matches("\\d{1,18}"))
                .map(Long::parseLong)
                .orElse(0L);
        try (InputStream in = context.responseBody().orElseGet(InputStream::nullInputStream)) {
            byte[] body = in.readAllBytes();
            if (body.length == 0 || body.length < announced) {
                throw new EOFException("the connection was closed");
            }
            return Optional.of(new ByteArrayInputStream(body));
        } catch (IOException e) {
            throw RetryableException.create("the answer broke off", e);
        }
    }
}
