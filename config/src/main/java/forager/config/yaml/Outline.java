package forager.config.yaml;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.emitter.Emitter;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.serializer.Serializer;

/** A document as it is written, with no variable filled in. */
public final class Outline {
    /** A single value, and the nearest key above it. A column's name under {@code types} is no key. */
    public record Scalar(String key, String written, String origin) {
        /** The references in it, such as {@code REGION} or {@code run.date-1d}. */
        public List<String> variables() {
            return Variables.REFERENCE
                    .matcher(written)
                    .results()
                    .map(found -> found.group(1))
                    .filter(Objects::nonNull)
                    .toList();
        }

        public boolean usesRunDate() {
            return Variables.usesRunDate(written);
        }
    }

    private final Document document;

    public Outline(Document document) {
        this.document = document;
    }

    /** In the order written. A value that aliases put under several keys comes once for each. */
    public List<Scalar> scalars() {
        List<Scalar> scalars = new ArrayList<>();
        collect("", document.node(), Collections.newSetFromMap(new IdentityHashMap<>()), scalars);
        return scalars;
    }

    private void collect(String key, Node node, Set<Node> seen, List<Scalar> scalars) {
        if (node instanceof ScalarNode scalar) {
            scalars.add(new Scalar(
                    key,
                    scalar.getValue(),
                    document.file() + ":" + (node.getStartMark().getLine() + 1)));
        } else if (node instanceof SequenceNode list && seen.add(node)) {
            list.getValue().forEach(item -> collect(key, item, seen, scalars));
        } else if (node instanceof MappingNode mapping && seen.add(node)) {
            for (NodeTuple pair : mapping.getValue()) {
                collect(key.equals("types") ? key : nameOf(pair), pair.getValueNode(), seen, scalars);
            }
        }
    }

    private static String nameOf(NodeTuple pair) {
        return pair.getKeyNode() instanceof ScalarNode name ? name.getValue() : "";
    }

    /** The same YAML without its comments, and with these top-level keys set. The document must be a mapping. */
    public String with(Map<String, String> keys) {
        List<NodeTuple> pairs = new ArrayList<>();
        keys.forEach((key, value) ->
                pairs.add(new NodeTuple(plain(key), plain(value.replace("${", Variables.ESCAPE)))));
        ((MappingNode) document.node())
                .getValue().stream()
                        .filter(pair -> !keys.containsKey(nameOf(pair)))
                        .forEach(pairs::add);
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        StringWriter text = new StringWriter();
        Serializer serializer = new Serializer(new Emitter(text, options), new Document.TextOnly(), options, null);
        try {
            serializer.open();
            serializer.serialize(new MappingNode(Tag.MAP, pairs, DumperOptions.FlowStyle.BLOCK));
            serializer.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static Node plain(String text) {
        return new ScalarNode(Tag.STR, text, null, null, DumperOptions.ScalarStyle.PLAIN);
    }
}
