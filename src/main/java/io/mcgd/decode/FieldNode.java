package io.mcgd.decode;

import io.mcgd.data.FeatureList;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.FieldValue;
import io.mcgd.data.HashedName;
import io.mcgd.data.TargetType;
import io.mcgd.decode.json.BytePattern;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The cached name, role and type of a field path. Nodes form a tree that grows as records introduce new names. */
public final class FieldNode {
    public enum Role {
        FEATURE,
        /** A feature that {@code --categorical} names. */
        CATEGORY,
        LABEL,
        WEIGHT,
        /** A transition field other than the observations and the reward. */
        STEP,
        NONE
    }

    /** The state shared by all nodes of one tree. */
    private static final class Tree {
        final FieldRoles roles;
        final FieldTyper typer;
        /** The number of nodes, in which one with a long name counts as several. */
        int size;

        int plainFeatureCount;
        /** The total length of the names within long-named fields in the current sample. */
        int nameLength;

        long sampleNumber;

        @Nullable
        FieldNode ignoredNode;

        Tree(FieldRoles roles, FieldTyper typer) {
            this.roles = roles;
            this.typer = typer;
        }
    }

    /** Large enough for the widest sample, so that only an unbounded set of names causes the tree to be reset. */
    private static final int MAX_TREE_SIZE = InputLimits.MAX_VALUE_COUNT + 1024;

    /** Each value within a field repeats its name, so the total length is checked from this length on. */
    private static final int LONG_NAME_LENGTH = 64;

    private static final String IGNORED_NAME = "ignored";
    private static final FieldNode[] NO_FIELDS = {};

    public final HashedName name;
    final HashedName categoryPrefix;
    public final Role role;
    public final boolean isKey;
    final boolean isCrossed;
    /**
     * Whether this field is {@code next_obs} or is nested in it. If so, {@link #name} is the corresponding name in
     * {@code obs}.
     */
    final boolean isNextObservation;
    /**
     * Whether this field is an entire observation, in which a number is a discrete state. False with tile coding, which
     * treats it as continuous.
     */
    final boolean isDiscreteState;
    /** Whether this is the label of a task that predicts a number, in a job with a schema. */
    final boolean isNumericLabel;
    /** Whether the elements of a list in this field are named after the field, without their index. */
    final boolean isSet;
    /** If so, each member must be found with {@link #getChild}, and not by the parsing hints. */
    public final boolean hasLongName;

    /** Whether a number in this field is a numeric feature that needs no other processing. Once true, it stays so. */
    public boolean isPlainFeature;

    /** Parsing hints from the previous record: the first member of this object, and the member that followed this one. */
    @Nullable
    public FieldNode firstMember;

    @Nullable
    public FieldNode nextMember;

    /** Parsing hint: whether this field's previous JSON value was a number. */
    public boolean lastValueWasNumeric;

    /**
     * This member's quoted name and colon, set once a JSON record contains exactly those bytes. The parsing hints
     * require it.
     */
    @Nullable
    public BytePattern jsonNamePattern;

    private final Tree tree;
    private final String childPrefix;
    private @Nullable Map<String, FieldNode> children;
    private FieldNode[] elements = NO_FIELDS;
    private @Nullable FeatureList plainElementNames;
    /** The list of which this is an element, unless an option treats the element differently. They share one type. */
    private @Nullable FieldNode list;

    private long lastSampleNumber;

    // The typer's answers, each requested when it is first needed.
    private FieldTyper.@Nullable Field typedField;
    private @Nullable Boolean acceptsScalar;
    private @Nullable Boolean acceptsNestedValue;
    private @Nullable Boolean isModelField;

    private FieldNode(Tree tree, String path, boolean isRoot) {
        InputLimits.checkNameLength(path.length());
        this.tree = tree;
        tree.size += 1 + path.length() / LONG_NAME_LENGTH;
        FieldMapping fieldMapping = tree.roles.fieldMapping();
        boolean usesTransitions = fieldMapping.targetType().isTransition();
        isNextObservation =
                usesTransitions && path.startsWith(TransitionReader.NEXT_PREFIX + TransitionReader.OBSERVATION_FIELD);
        name = HashedName.of(isNextObservation ? path.substring(TransitionReader.NEXT_PREFIX.length()) : path);
        isDiscreteState = usesTransitions
                && fieldMapping.tileWidths().isEmpty()
                && name.text().equals(TransitionReader.OBSERVATION_FIELD);
        categoryPrefix = name.concat("=");
        childPrefix = isRoot ? "" : path + ".";
        hasLongName = path.length() >= LONG_NAME_LENGTH;
        isKey = path.equals(fieldMapping.key());
        role = tree.roles.resolveRole(path, name.text());
        isCrossed = tree.roles.isCrossed(name.text());
        isNumericLabel =
                role == Role.LABEL && fieldMapping.targetType() == TargetType.NUMBER && tree.roles.hasFieldTyping();
        isSet = isFeature() && tree.roles.isSet(name.text());
        if (!isRoot) {
            fieldMapping.observer().onField(path);
        }
    }

    /** Creates the node for the record itself, whose children are the top-level fields. */
    static FieldNode createRoot(FieldMapping fieldMapping, FieldTyper typer) {
        return new FieldNode(new Tree(new FieldRoles(fieldMapping), typer), "", true);
    }

    /** Returns whether this tree has the types of {@code typer}, and is within {@code MAX_TREE_SIZE}. */
    boolean isReusableWith(FieldTyper typer) {
        return tree.size <= MAX_TREE_SIZE && tree.typer.equals(typer);
    }

    /** Returns the number of nodes in this tree that have become {@link #isPlainFeature plain features}. */
    public int getPlainFeatureCount() {
        return tree.plainFeatureCount;
    }

    void beginSample() {
        tree.sampleNumber++;
        tree.nameLength = 0;
        if (tree.ignoredNode != null) {
            tree.ignoredNode.beginSample();
        }
    }

    /** Decodes {@code bytes[from, to)} as a field name, and rejects the record if it is not valid UTF-8. */
    public static String decodeName(byte[] bytes, int from, int to) {
        if (!ByteScanner.isUtf8(bytes, from, to)) {
            throw InvalidRecordException.malformed(
                    "the name " + ByteScanner.quote(bytes, from, to) + " is not UTF-8 text");
        }
        return ByteScanner.decodeUtf8(bytes, from, to);
    }

    private boolean isFeature() {
        return role == Role.FEATURE || role == Role.CATEGORY;
    }

    /** Returns the type under which to parse {@code value}, or null to type it on its own. */
    @Nullable
    FieldType resolveType(FieldValue value) {
        FieldNode owner = this;
        while (owner.list != null) {
            owner = owner.list;
        }
        value.isFirstInSample = owner.lastSampleNumber != tree.sampleNumber;
        owner.lastSampleNumber = tree.sampleNumber;
        FieldTyper.Field field = getTypedField();
        FieldType type = field.resolveType(value);
        if (!isPlainFeature
                && role == Role.FEATURE
                && !isCrossed
                && !isNextObservation
                && !isDiscreteState
                && field.isSettledAsNumeric()) {
            isPlainFeature = true;
            tree.plainFeatureCount++;
        }
        return type;
    }

    private FieldTyper.Field getTypedField() {
        if (typedField == null) {
            typedField = createTypedField();
        }
        return typedField;
    }

    private FieldTyper.Field createTypedField() {
        // In an observation, a scalar is a state and a list's elements are coordinates, whatever they look like.
        // Scoring
        // still rejects text in a list of numbers.
        boolean isCoordinate =
                list != null && tree.roles.fieldMapping().targetType().isTransition();
        boolean isValidated = !tree.typer.isTraining()
                && role == Role.FEATURE
                && !getListNode().acceptsScalar();
        if (((isDiscreteState || isCoordinate) && !isValidated) || !tree.roles.isTyped(name.text())) {
            return FieldTyper.FixedField.UNTYPED;
        }
        if (list != null) {
            return list.getTypedField();
        }
        FieldType declaredType = isNumericLabel ? FieldType.Numeric.PLAIN : tree.roles.findDeclaredType(name.text());
        return tree.typer.getField(name.text(), tree.roles.hasFieldTyping() ? declaredType : null);
    }

    /** Records that snapshot format 1 would have turned this field's last value into other features. */
    void requireFormat2() {
        getTypedField().requireFormat2();
    }

    boolean acceptsScalar() {
        if (acceptsScalar == null) {
            acceptsScalar = tree.typer.acceptsScalar(name.text());
        }
        return acceptsScalar;
    }

    boolean acceptsNestedValue() {
        if (acceptsNestedValue == null) {
            acceptsNestedValue = tree.typer.acceptsNestedValue(name.text());
        }
        return acceptsNestedValue;
    }

    boolean isModelField() {
        if (isModelField == null) {
            isModelField = isFeature() && tree.typer.isModelField(name.text());
        }
        return isModelField;
    }

    boolean isElement() {
        return list != null;
    }

    /** Returns the field after which this one's categories are named: its list if it is an element, else itself. */
    FieldNode getListNode() {
        return list != null ? list : this;
    }

    /** Returns a node whose values, and all those within it, are ignored. */
    public FieldNode getIgnoredNode() {
        if (tree.ignoredNode == null) {
            FieldMapping ignoringAll = new FieldMapping(
                    TargetType.NUMBER, null, null, null, null, List.of(IGNORED_NAME), List.of(), List.of());
            tree.ignoredNode =
                    new FieldNode(new Tree(new FieldRoles(ignoringAll), FieldTyper.NONE), IGNORED_NAME, false);
        }
        return tree.ignoredNode;
    }

    public FieldNode getChild(String key) {
        countNameLength();
        if (children == null) {
            children = new HashMap<>();
        }
        FieldNode child = children.get(key);
        if (child == null) {
            child = new FieldNode(tree, childPrefix + key, false);
            if (tree.size <= MAX_TREE_SIZE) {
                children.put(key, child);
            }
        }
        return child;
    }

    public FieldNode getElement(int index) {
        countNameLength();
        return index < elements.length && elements[index] != null ? elements[index] : createElement(index);
    }

    private void countNameLength() {
        if (hasLongName) {
            tree.nameLength += childPrefix.length();
            InputLimits.checkTotalNameLength(tree.nameLength);
        }
    }

    /**
     * Returns the names of the first {@code count} elements, so that a vector can be added in bulk, or null unless all
     * of them are plain features.
     */
    @Nullable
    FeatureList getPlainElementNames(int count) {
        if (hasLongName || isSet) {
            return null;
        }
        if (plainElementNames == null) {
            plainElementNames = new FeatureList();
        }
        while (plainElementNames.size() < count) {
            FieldNode element = getElement(plainElementNames.size());
            if (!element.isPlainFeature || tree.size > MAX_TREE_SIZE) {
                return null;
            }
            plainElementNames.add(element.name, 0);
        }
        return plainElementNames;
    }

    private FieldNode createElement(int index) {
        FieldNode element = new FieldNode(tree, childPrefix + index, false);
        if (element.role == role
                && !element.isKey
                && Objects.equals(
                        tree.roles.findDeclaredType(element.name.text()), tree.roles.findDeclaredType(name.text()))) {
            element.list = this;
            element = isSet ? this : element;
        }
        if (tree.size <= MAX_TREE_SIZE) {
            if (index >= elements.length) {
                elements = Arrays.copyOf(elements, 2 * index + 1);
            }
            elements[index] = element;
        }
        return element;
    }
}
