package forager.query.function;

import static forager.query.function.JsonScalars.STUCK;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/**
 * {@code get_json_object} for a path such as {@code $.items[0].price} that leads to a single value. Hive builds maps of
 * the whole document; this only checks it, in one pass over its bytes. A document that is not strict JSON is left to
 * Hive, whose parser forgives some faults. For one thread.
 *
 * <p>The documents of a column differ in their scalars, but seldom in the gaps between them, such as {@code , "user":
 * [}. So each gap is parsed once, and from then on only recognized.
 */
final class JsonPath {
    private static final Pattern STEP = Pattern.compile("\\.([\\w-]+)|\\[(\\d{1,9})]");
    private static final Pattern PATH = Pattern.compile("\\$(?:" + STEP + ")++");

    /** These lie well within the limits of Hive's parser. */
    private static final int DEEPEST = Long.SIZE;

    private static final int LONGEST_KEY = 10_000;
    private static final int LONGEST_DOCUMENT = 16 << 20;

    /** These bound the memory, and the time that is lost on documents whose keys never repeat. */
    private static final int MOST_GAPS = 2000;

    private static final int LONGEST_GAP = 200;
    private static final int MOST_FOLLOWERS = 6;

    /** @param key with its quotes, or null for an index */
    @SuppressWarnings("ArrayRecordComponent") // Steps are never compared.
    private record Step(byte @Nullable [] key, int index) {}

    /** What a gap shows the path's value to be. Of keys with one name, the last counts. */
    private enum Finding {
        AS_BEFORE,
        MISSING,
        CONTAINER,
        NEXT_SCALAR
    }

    /**
     * All that the parser knows at the end of a gap.
     *
     * @param objects a bit for each open container, the innermost lowest, which is set for an object
     * @param matched so many of the open containers, from the outermost on, are at the member that the path names
     * @param toSkip the elements before the wanted one that the innermost array on the path still has, or -1 after it
     */
    private record State(long objects, int depth, int matched, int toSkip, Finding finding) {}

    private static final class Gap {
        private static final Gap[] NONE = {};

        final int length;
        final State after;

        /** Null unless the gap is remembered. */
        byte @Nullable [] bytes;

        /** The gaps that have come after its scalar. */
        Gap[] followers = NONE;

        Gap(int length, State after) {
            this.length = length;
            this.after = after;
        }
    }

    private record GapKey(ByteBuffer bytes, State after) {}

    private final Step[] steps;
    private final JsonScalars json = new JsonScalars();
    private final Gap beginning = new Gap(0, new State(0, 0, 0, -1, Finding.MISSING));
    private final Map<GapKey, Gap> gaps = new HashMap<>();

    private JsonPath(Step[] steps) {
        this.steps = steps;
    }

    static Optional<JsonPath> of(String path) {
        if (!PATH.matcher(path).matches()) {
            return Optional.empty();
        }
        return Optional.of(new JsonPath(STEP.matcher(path)
                .results()
                .map(step -> step.group(1) == null
                        ? new Step(null, Integer.parseInt(step.group(2)))
                        : new Step(('"' + step.group(1) + '"').getBytes(US_ASCII), -1))
                .toArray(Step[]::new)));
    }

    /** The value as Hive spells it, null, or {@link FastPath#UNKNOWN}. */
    @Nullable
    Object find(Text document) {
        json.set(document);
        int at = json.skipSpace(0);
        if (document.getLength() > LONGEST_DOCUMENT || json.peek(at) != (steps[0].key() == null ? '[' : '{')) {
            return FastPath.UNKNOWN;
        }
        Finding found = Finding.MISSING;
        int foundAt = 0;
        for (Gap gap = next(beginning, at); gap != null; gap = next(gap, at)) {
            at += gap.length;
            if (gap.after.finding != Finding.AS_BEFORE) {
                found = gap.after.finding;
                foundAt = at;
            }
            if (gap.after.depth == 0) {
                return found == Finding.MISSING
                        ? null
                        : found == Finding.CONTAINER ? FastPath.UNKNOWN : json.spell(foundAt);
            }
            at = json.scalar(at);
        }
        return FastPath.UNKNOWN;
    }

    /** The gap that starts here, or null if Hive must read the document. */
    private @Nullable Gap next(Gap last, int at) {
        if (at == STUCK) {
            return null;
        }
        for (Gap known : last.followers) {
            // A gap that is followed by a space or a bracket is only the start of a longer one.
            if (known.bytes != null
                    && json.holds(known.bytes, at)
                    && (known.after.depth == 0 || json.startsScalar(at + known.length))) {
                return known;
            }
        }
        Gap parsed = parse(last.after, at);
        return parsed == null ? null : remember(last, parsed, at);
    }

    private Gap remember(Gap last, Gap parsed, int at) {
        if (parsed.length > LONGEST_GAP || last.followers.length == MOST_FOLLOWERS || gaps.size() == MOST_GAPS) {
            return parsed;
        }
        byte[] bytes = json.bytes(at, at + parsed.length);
        parsed.bytes = bytes;
        Gap gap = gaps.computeIfAbsent(new GapKey(ByteBuffer.wrap(bytes), parsed.after), unused -> parsed);
        last.followers = ArrayUtils.add(last.followers, gap);
        return gap;
    }

    /** Reads brackets, commas and keys up to the next scalar, or to the document's end. */
    private @Nullable Gap parse(State before, int start) {
        long objects = before.objects;
        int depth = before.depth;
        int matched = before.matched;
        int toSkip = before.toSkip;
        Finding finding = Finding.AS_BEFORE;
        int at = start;
        for (boolean opens = depth == 0; ; opens = true) {
            if (opens) {
                if (depth == DEEPEST) {
                    return null;
                }
                toSkip = matched == depth && depth < steps.length ? steps[depth].index() : toSkip;
                objects = objects << 1 | (json.peek(at++) == '{' ? 1 : 0);
                depth++;
            }
            boolean isFirst = opens;
            for (at = json.skipSpace(at);
                    json.peek(at) == ((objects & 1) == 1 ? '}' : ']');
                    at = json.skipSpace(at + 1)) {
                if (--depth == 0) {
                    return new Gap(at + 1 - start, new State(0, 0, 0, -1, finding));
                }
                objects >>>= 1;
                toSkip = matched >= depth ? -1 : toSkip;
                isFirst = false;
            }
            if (!isFirst) {
                if (json.peek(at) != ',') {
                    return null;
                }
                at = json.skipSpace(at + 1);
            }
            Step step = depth <= steps.length && matched >= depth - 1 ? steps[depth - 1] : null;
            byte[] wanted = step == null ? null : step.key();
            boolean onPath;
            if ((objects & 1) == 1) {
                int keyEnd = json.peek(at) == '"' ? json.string(at) : STUCK;
                int colon = json.skipSpace(keyEnd);
                if (json.peek(colon) != ':'
                        || keyEnd - at > LONGEST_KEY
                        || (wanted != null && !json.isPlain(at, keyEnd))) {
                    return null;
                }
                onPath = wanted != null && json.holds(wanted, at);
                at = json.skipSpace(colon + 1);
            } else if (wanted != null) {
                // Hive would look for the key in every element.
                return null;
            } else {
                onPath = step != null && toSkip == 0;
                toSkip -= step != null && toSkip >= 0 ? 1 : 0;
            }
            matched = step == null ? matched : onPath ? depth : depth - 1;
            boolean isScalar = json.startsScalar(at);
            if (onPath) {
                finding = depth < steps.length ? Finding.MISSING : isScalar ? Finding.NEXT_SCALAR : Finding.CONTAINER;
            }
            if (isScalar) {
                return new Gap(at - start, new State(objects, depth, matched, toSkip, finding));
            }
            if (json.peek(at) != '{' && json.peek(at) != '[') {
                return null;
            }
        }
    }
}
