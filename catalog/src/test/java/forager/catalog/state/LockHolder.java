package forager.catalog.state;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.Login;
import forager.core.Secret;
import forager.core.StoreSettings;
import forager.core.table.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Another process that opens a store, tries a lock, says how it went, and waits to be killed. */
final class LockHolder {
    private LockHolder() {}

    public static void main(String[] arguments) throws IOException {
        Login login = arguments.length == 2 ? null : new Login(arguments[2], arguments[3], new Secret(arguments[4]));
        try (StateStore store = StateStores.open(new StoreSettings(Location.parse(arguments[0]), login, null))) {
            store.catalog().databases();
            System.out.println(store.id() + " " + store.tryLock(arguments[1]).isPresent());
            System.in.readAllBytes();
        }
    }

    static Process start(StoreSettings settings, String lock, String... javaOptions) {
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(javaOptions));
        command.addAll(List.of(LockHolder.class.getName(), settings.warehouse().toString(), lock));
        Login login = settings.state();
        if (login != null) {
            command.addAll(List.of(login.url(), login.user(), login.password().reveal()));
        }
        try {
            return new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The store's id and whether the lock was free. */
    static String answer(Process holder) throws IOException {
        return holder.inputReader().readLine();
    }

    static void end(Process holder) throws IOException, InterruptedException {
        holder.getOutputStream().close();
        assertThat(holder.waitFor()).isZero();
    }
}
