package forager.warehouse.iceberg.catalog;

import forager.core.ForagerException;
import forager.core.RestCatalogSettings;
import forager.core.storage.S3Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthManagers;
import org.apache.iceberg.rest.auth.AuthProperties;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.jspecify.annotations.Nullable;

/** A logged-in client of a REST catalog. It connects on first use, and its failures quote no secret. Safe for many threads. */
final class RestConnection implements AutoCloseable {
    /** The library's own would wait for minutes on a catalog that hangs. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "rest.client.connection-timeout-ms", "10000",
            "rest.client.socket-timeout-ms", "60000",
            "rest.client.max-retries", "3");

    private static final String OLD_SIGV4_SWITCH = "rest.sigv4-enabled";
    private static final Set<Integer> TOKEN_REFUSED = Set.of(401, 419);
    private static final int LONGEST_REASON = 500;

    private static final ErrorHandler REFUSE = new ErrorHandler() {
        @Override
        public ErrorResponse parseResponse(int status, String body) {
            ErrorResponse.Builder error = ErrorResponse.builder().responseCode(status);
            try {
                ErrorResponse stated = ErrorResponseParser.fromJson(body);
                return error.withType(stated.type())
                        .withMessage(stated.message())
                        .build();
            } catch (RuntimeException notIcebergs) {
                return error.withMessage(body).build();
            }
        }

        @Override
        public void accept(ErrorResponse error) {
            throw new Refusal(error.code(), Objects.toString(error.type(), ""), Objects.toString(error.message(), ""));
        }
    };

    /** An answer with an error status. */
    @SuppressWarnings("serial")
    static final class Refusal extends RuntimeException {
        final int status;
        final String type;

        Refusal(int status, String type, String message) {
            super(message);
            this.status = status;
            this.type = type;
        }

        /** Whether the catalog has surely not acted on the request, and would refuse it again. */
        boolean isFinal() {
            return status / 100 == 4 && status != 408 && status != 429;
        }
    }

    /** @param config what the catalog tells its clients */
    record Client(RESTClient http, ResourcePaths paths, Map<String, String> config) {
        <T extends RESTResponse> T get(String path, Map<String, String> query, Class<T> answer) {
            return http.get(path, query, answer, Map.of(), REFUSE);
        }

        <T extends RESTResponse> T post(String path, RESTRequest request, Class<T> answer) {
            return http.post(path, request, answer, Map.of(), REFUSE);
        }

        <T extends RESTResponse> List<T> pages(String path, Class<T> page, Function<T, @Nullable String> nextToken) {
            List<T> pages = new ArrayList<>();
            String token = "";
            do {
                pages.add(get(path, Map.of("pageToken", token), page));
                token = nextToken.apply(pages.get(pages.size() - 1));
            } while (token != null && !token.isEmpty());
            return pages;
        }

        /** Says whether there was such a thing. */
        boolean delete(String path) {
            try {
                http.delete(path, null, Map.of(), REFUSE);
                return true;
            } catch (Refusal e) {
                if (e.status == 404) {
                    return false;
                }
                throw e;
            }
        }
    }

    private final RestCatalogSettings settings;
    private final S3Settings s3;
    private final CloseableGroup open = new CloseableGroup();
    private final CloseableGroup login = new CloseableGroup();
    private @Nullable Client client;

    RestConnection(RestCatalogSettings settings, S3Settings s3) {
        this.settings = settings;
        this.s3 = s3;
        open.setSuppressCloseFailure(true);
        login.setSuppressCloseFailure(true);
    }

    /** @param action completes "Cannot …" */
    <T> T call(String action, Function<Client, T> requests) {
        try {
            Client first = client();
            try {
                return requests.apply(first);
            } catch (Refusal e) {
                // The library renews a token in the background, but gives up for good if the login server is away.
                if (!TOKEN_REFUSED.contains(e.status)
                        || !settings.properties().containsKey(OAuth2Properties.CREDENTIAL)) {
                    throw e;
                }
                return requests.apply(loggedInAgain(first));
            }
        } catch (ForagerException e) {
            throw e;
        } catch (RuntimeException e) {
            throw explained(action, e);
        }
    }

    private synchronized Client client() {
        if (client == null) {
            close();
            client = connect();
        }
        return client;
    }

    /** The connections stay, since other threads may be using them. One of those may have logged in already. */
    @SuppressWarnings("ReferenceEquality")
    private synchronized Client loggedInAgain(Client refused) {
        if (client == refused) {
            Map<String, String> properties = properties();
            properties.remove(OAuth2Properties.TOKEN);
            close(login);
            RESTClient http = refused.http();
            client = new Client(http.withAuthSession(logIn(http, properties)), refused.paths(), refused.config());
        }
        return client();
    }

    private Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>(DEFAULTS);
        settings.properties().forEach((name, value) -> properties.put(name, value.reveal()));
        properties.put("uri", settings.url());
        if (properties.containsKey(OAuth2Properties.CREDENTIAL)) {
            // The library would renew a token by exchanging it, which few login servers allow.
            properties.putIfAbsent(OAuth2Properties.TOKEN_EXCHANGE_ENABLED, "false");
        }
        return properties;
    }

    /** Of the catalog's configuration it takes the paths only, so the login goes to no address but those that the user gave. */
    private Client connect() {
        Map<String, String> properties = properties();
        RESTClient http = HTTPClient.builder(properties)
                .uri(settings.url())
                .withHeaders(RESTUtil.configHeaders(properties))
                .build();
        open.addCloseable(http);
        RESTClient loggedIn = http.withAuthSession(logIn(http, properties));
        String warehouse = properties.get("warehouse");
        ConfigResponse config = loggedIn.get(
                ResourcePaths.config(),
                warehouse == null ? Map.of() : Map.of("warehouse", warehouse),
                ConfigResponse.class,
                Map.of(),
                REFUSE);
        Map<String, String> merged = config.merge(properties);
        return new Client(loggedIn, ResourcePaths.forCatalogProperties(merged), merged);
    }

    private AuthSession logIn(RESTClient http, Map<String, String> given) {
        Map<String, String> properties = new HashMap<>(given);
        boolean signs = Boolean.parseBoolean(properties.remove(OLD_SIGV4_SWITCH))
                || AuthProperties.AUTH_TYPE_SIGV4.equalsIgnoreCase(properties.get(AuthProperties.AUTH_TYPE));
        if (signs) {
            properties.put(
                    AuthProperties.AUTH_TYPE,
                    properties.getOrDefault(
                            AuthProperties.SIGV4_DELEGATE_AUTH_TYPE, AuthProperties.SIGV4_DELEGATE_AUTH_TYPE_DEFAULT));
        }
        AuthManager manager = AuthManagers.loadAuthManager("forager", properties);
        login.addCloseable(manager);
        AuthSession unsigned = manager.catalogSession(http, properties);
        AuthSession session = signs ? SigningSession.around(unsigned, properties, s3) : unsigned;
        login.addCloseable(session);
        return session;
    }

    /** It keeps no cause, since a server's message may repeat the token. */
    private ForagerException explained(String action, RuntimeException failure) {
        String reason = withoutSecrets(ForagerException.reason(failure));
        ForagerException.Kind kind = ForagerException.Kind.FAILED;
        String advice = "";
        String checkLogin = " Check the login in `warehouse.iceberg.properties`, and its rights.";
        List<Throwable> causes = ForagerException.causes(failure);
        if (failure instanceof Refusal refusal) {
            reason = "it answers " + refusal.status + (reason.isEmpty() ? "" : ", " + reason);
            kind = refusal.isFinal() ? ForagerException.Kind.INVALID : ForagerException.Kind.TRANSIENT;
            advice = switch (refusal.status) {
                case 401, 403 -> checkLogin;
                case 404 -> " Check `warehouse.iceberg.url`, which ends before /v1, and the property `warehouse`.";
                default -> "";
            };
        } else if (failure instanceof NotAuthorizedException
                || failure instanceof BadRequestException
                || failure instanceof IllegalArgumentException) {
            kind = ForagerException.Kind.INVALID;
            advice = checkLogin;
        } else if (causes.stream().anyMatch(java.security.cert.CertificateException.class::isInstance)) {
            kind = ForagerException.Kind.INVALID;
            advice = " Add its certificate to Java's trust store.";
        } else if (causes.stream().anyMatch(IOException.class::isInstance)) {
            kind = ForagerException.Kind.TRANSIENT;
            advice = " Check that the catalog is up and reachable.";
        }
        return new ForagerException(
                kind,
                "Cannot " + action + " in the REST catalog " + settings.url() + ": " + reason + "." + advice,
                null);
    }

    private String withoutSecrets(String text) {
        List<String> secrets = settings.properties().entrySet().stream()
                .filter(property -> RestCatalogSettings.isSecret(property.getKey()))
                .map(property -> property.getValue().reveal())
                // A credential is ID:SECRET, and is sent in those parts, as a form.
                .flatMap(value -> Stream.of(value, value.substring(value.indexOf(':') + 1)))
                .flatMap(value -> Stream.of(value, RESTUtil.encodeString(value)))
                .filter(value -> !value.isEmpty())
                .toList();
        String hidden = text.replaceAll("(?i)\\b(Bearer|Basic|security-token:) ?[\\w.~+/=-]{8,}", "$1 ***");
        for (String secret : secrets) {
            hidden = hidden.replace(secret, "***");
        }
        hidden = hidden.replaceAll("\\s+", " ").strip();
        return hidden.length() > LONGEST_REASON ? hidden.substring(0, LONGEST_REASON) + "…" : hidden;
    }

    @Override
    public synchronized void close() {
        client = null;
        close(login);
        close(open);
    }

    private static void close(CloseableGroup group) {
        try {
            group.close();
        } catch (IOException e) {
            // Every request has had its answer.
        }
    }
}
