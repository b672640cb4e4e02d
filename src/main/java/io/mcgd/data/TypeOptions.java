package io.mcgd.data;

import java.util.List;

/**
 * The options that overrule the inference of field types, apart from {@link FieldMapping#categorical}.
 *
 * @param dateOrder applies to every field; {@link DateOrder#UNKNOWN} to infer it for each
 */
public record TypeOptions(Typing typing, List<String> numeric, List<String> text, DateOrder dateOrder) {
    public static final TypeOptions PER_VALUE = new TypeOptions(Typing.VALUE, List.of(), List.of(), DateOrder.UNKNOWN);
}
