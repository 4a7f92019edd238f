package forager.core;

/** A password or token. Printing it, or a record that holds it, shows stars. */
public record Secret(String reveal) {
    public static final Secret NONE = new Secret("");

    @Override
    public String toString() {
        return "***";
    }
}
