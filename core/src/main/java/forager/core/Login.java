package forager.core;

import org.jspecify.annotations.Nullable;

/** How to reach a database over JDBC. */
public record Login(String url, @Nullable String user, Secret password) {
    /** The URL without its properties and credentials, which is safe to print and to store. */
    public String address() {
        return url.replaceFirst("(?s)//[^/?]*@", "//")
                .replaceFirst("(?s)[?;].*", "")
                .replaceAll("(?i)password\\d?=[^,)]*", "password=***");
    }

    @Override
    public String toString() {
        return address();
    }
}
