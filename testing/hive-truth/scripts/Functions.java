package acme;

import java.util.*;
import org.apache.hadoop.hive.ql.exec.*;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.*;
import org.apache.hadoop.hive.serde2.objectinspector.*;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.*;
import org.apache.hadoop.io.Text;

/** A user's functions, of each kind that Hive has. */
@SuppressWarnings("deprecation")
public class Functions {
    @Description(name = "shout", value = "_FUNC_(text) - Adds a bang")
    public static class Shout extends UDF {
        public Text evaluate(Text text) {
            return text == null ? null : new Text(text + "!");
        }

        public List<Integer> evaluate(int from, int to) {
            return Arrays.asList(from, to);
        }
    }

    /** Numbers the rows of each key, without declaring that it has state. */
    public static class Rank extends UDF {
        private String last;
        private int count;

        public int evaluate(String key) {
            count = Objects.equals(key, last) ? count + 1 : 1;
            last = key;
            return count;
        }
    }

    @UDFType(deterministic = false, stateful = true)
    public static class DeclaredRank extends Rank {}

    @UDFType(deterministic = false, stateful = true)
    public static class Sequence extends UDF {
        private long next;

        public long evaluate() {
            return ++next;
        }
    }

    public static class Sizes extends GenericUDF {
        private PrimitiveObjectInspector input;

        public ObjectInspector initialize(ObjectInspector[] args) throws UDFArgumentException {
            if (args.length != 1) {
                throw new UDFArgumentException("Give one text");
            }
            input = (PrimitiveObjectInspector) args[0];
            return ObjectInspectorFactory.getStandardMapObjectInspector(
                    PrimitiveObjectInspectorFactory.javaStringObjectInspector,
                    PrimitiveObjectInspectorFactory.javaIntObjectInspector);
        }

        public Object evaluate(DeferredObject[] args) throws HiveException {
            String text = PrimitiveObjectInspectorUtils.getString(args[0].get(), input);
            return text == null ? null : Collections.singletonMap(text, text.length());
        }

        public String getDisplayString(String[] args) {
            return "sizes(" + String.join(",", args) + ")";
        }
    }

    public static class Product extends UDAF {
        public static class Evaluator implements UDAFEvaluator {
            private long product = 1;

            public void init() {
                product = 1;
            }

            public boolean iterate(Long factor) {
                product *= factor == null ? 1 : factor;
                return true;
            }

            public Long terminatePartial() {
                return product;
            }

            public boolean merge(Long partial) {
                return iterate(partial);
            }

            public Long terminate() {
                return product;
            }
        }
    }

    /** Its evaluator has no state before init(). */
    public static class Joined extends UDAF {
        public static class Evaluator implements UDAFEvaluator {
            private String text;

            public void init() {
                text = "";
            }

            public boolean iterate(String part) {
                text += part;
                return true;
            }

            public String terminatePartial() {
                return text;
            }

            public boolean merge(String partial) {
                return iterate(partial);
            }

            public String terminate() {
                return text;
            }
        }
    }

    public static class Tally extends org.apache.hadoop.hive.ql.udf.generic.GenericUDAFCount {}

    public static class Total extends GenericUDAFSum {}

    public static class Letters extends GenericUDTF {
        private ObjectInspector input;

        public StructObjectInspector initialize(ObjectInspector[] args) {
            input = args[0];
            return ObjectInspectorFactory.getStandardStructObjectInspector(
                    Arrays.asList("pos", "letter"),
                    Arrays.<ObjectInspector>asList(
                            PrimitiveObjectInspectorFactory.javaIntObjectInspector,
                            PrimitiveObjectInspectorFactory.javaStringObjectInspector));
        }

        public void process(Object[] args) throws HiveException {
            String text = PrimitiveObjectInspectorUtils.getString(args[0], (PrimitiveObjectInspector) input);
            for (int i = 0; text != null && i < text.length(); i++) {
                forward(new Object[] {i, text.substring(i, i + 1)});
            }
        }

        public void close() throws HiveException {}
    }

    /** Numbers its calls. */
    public static class Calls extends Letters {
        private int calls;

        public void process(Object[] args) throws HiveException {
            forward(new Object[] {calls++, ""});
        }
    }

    public static class Trailer extends Letters {
        public void close() throws HiveException {
            forward(new Object[] {-1, "end"});
        }
    }

    /** Its library is left out of the jar. */
    public static class Needy extends UDF {
        public int evaluate(int n) {
            return new Library().hashCode();
        }
    }

    static class Library {}
}
