package forager.query.parse;

import static java.util.stream.Collectors.joining;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_STRINGLITERALSEQUENCE;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.table.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/** Reads Hive's syntax trees. */
public final class Ast {
    private Ast() {}

    public static ASTNode at(ASTNode node, int index) {
        return (ASTNode) node.getChild(index);
    }

    public static ASTNode last(ASTNode node) {
        return at(node, node.getChildCount() - 1);
    }

    public static List<ASTNode> children(ASTNode node) {
        return children(node, 0);
    }

    public static List<ASTNode> children(ASTNode node, int from) {
        return node.getChildCount() <= from
                ? List.of()
                : Lists.generate(node.getChildCount() - from, i -> at(node, from + i));
    }

    /** The operands of {@code a OR b OR c} and the like. Generated SQL can have thousands, which the parser nests. */
    public static List<ASTNode> chain(ASTNode operator) {
        Deque<ASTNode> operands = new ArrayDeque<>();
        ASTNode first = operator;
        for (; first.getType() == operator.getType(); first = at(first, 0)) {
            operands.addFirst(at(first, 1));
        }
        operands.addFirst(first);
        return List.copyOf(operands);
    }

    /** The first child of one of these types. */
    public static Optional<ASTNode> child(ASTNode node, int... types) {
        for (int i = 0; i < node.getChildCount(); i++) {
            if (is(at(node, i), types)) {
                return Optional.of(at(node, i));
            }
        }
        return Optional.empty();
    }

    public static List<ASTNode> childrenOfType(ASTNode node, int type) {
        return children(node).stream().filter(child -> child.getType() == type).toList();
    }

    public static boolean is(ASTNode node, int... types) {
        for (int type : types) {
            if (node.getType() == type) {
                return true;
            }
        }
        return false;
    }

    public static boolean isCall(ASTNode node) {
        return is(node, HiveParser.TOK_FUNCTION, HiveParser.TOK_FUNCTIONDI, HiveParser.TOK_FUNCTIONSTAR);
    }

    /** The {@link #name} of a child. That of the first names a call's function, or a column. */
    public static String name(ASTNode node, int index) {
        return name(at(node, index));
    }

    /** An identifier, in lower case. The lexer has removed its backticks. */
    public static String name(ASTNode identifier) {
        return identifier.getText().toLowerCase(Locale.ROOT);
    }

    /** The value of a string literal, or of several in a row. */
    public static String string(ASTNode literal) {
        if (literal.getType() == TOK_STRINGLITERALSEQUENCE) {
            return children(literal).stream().map(Ast::string).collect(joining());
        }
        return BaseSemanticAnalyzer.unescapeSQLString(literal.getText());
    }

    /** Reads a {@code TOK_TABNAME}. */
    public static TableName tableName(ASTNode node, String currentDatabase) {
        if (node.getChildCount() > 2) {
            throw ForagerException.invalid(
                    "`" + children(node).stream().map(Ast::name).collect(joining("."))
                            + "` has too many parts. Write database.table.");
        }
        return new TableName(node.getChildCount() == 2 ? name(at(node, 0)) : currentDatabase, name(last(node)));
    }

    /** The name in a call. Empty for any other node, and for the casts and operators that are parsed as calls. */
    public static Optional<ASTNode> calledName(ASTNode node) {
        return Optional.of(node)
                .filter(Ast::isCall)
                .map(call -> at(call, 0))
                .filter(head -> head.getType() == HiveParser.Identifier);
    }

    /** A node and all below it. Not by recursion, since a chain of ORs or UNIONs is as deep as it is long. */
    public static List<ASTNode> tree(ASTNode root) {
        List<ASTNode> nodes = new ArrayList<>(List.of(root));
        for (int i = 0; i < nodes.size(); i++) {
            nodes.addAll(children(nodes.get(i)));
        }
        return nodes;
    }
}
